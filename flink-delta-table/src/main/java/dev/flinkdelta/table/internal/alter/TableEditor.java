package dev.flinkdelta.table.internal.alter;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.schema.ManifestRules;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.options.NameOptions;
import dev.flinkdelta.rows.internal.partition.PartitionRules;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.definition.UpsertRules;
import dev.flinkdelta.table.internal.feature.ColumnMappingRemoval;
import dev.flinkdelta.table.internal.feature.RowIds;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Changes a table's metadata in one commit. Only turning column mapping off rewrites data. A change
 * that the rows must satisfy is checked by a job first, and conflicts with any write that lands
 * meanwhile.
 */
public final class TableEditor {

  private final Session session;
  private final Snapshot snapshot;
  private Metadata metadata;
  private @Nullable String operation;
  private final Map<String, String> parameters = new HashMap<>();

  /** The conditions that every row must meet, in Spark's SQL, by what asks for them. */
  private final Map<String, String> conditions = new LinkedHashMap<>();

  private TableEditor(Session session, Snapshot snapshot) {
    this.session = session;
    this.snapshot = snapshot;
    this.metadata = snapshot.metadata();
  }

  /** Makes the changes and commits them, unless they leave the table as it is. */
  public static void alter(Session session, TableRef table, Consumer<TableEditor> changes) {
    Snapshot snapshot = table.log().latest();
    TableEditor editor = new TableEditor(session, snapshot);
    try {
      changes.accept(editor);
      ManifestRules.checkFiles(snapshot.metadata(), editor.metadata, snapshot::files);
      editor.requireWritable(
          UpsertRules.ordering(snapshot.metadata()), UpsertRules.ordering(editor.metadata));
      editor.requirePartitionRules(
          NameOptions.of(null, snapshot.metadata()), NameOptions.of(null, editor.metadata));
    } catch (DeltaException e) {
      throw new DeltaException("Cannot alter " + table + ". " + e.getMessage());
    }
    if (!editor.metadata.equals(snapshot.metadata())) {
      editor.commit();
    }
  }

  /** Returns the refusal to change columns under a name that declares its own. */
  public static DeltaException declaresOwnColumns(String name, TableRef table) {
    return new DeltaException(
        name
            + " declares its own columns, which would not follow the change. Run ALTER TABLE delta."
            + SqlText.name(table.toString())
            + " instead, and declare the table again.");
  }

  /**
   * Refuses the changes so far if no upsert would work after them, given the ordering column before
   * and after. A table that was already in that state may still be changed, and so be mended.
   */
  public void requireWritable(@Nullable String before, @Nullable String after) {
    Optional<String> problem = UpsertRules.problem(metadata, after);
    boolean wasSound = UpsertRules.problem(snapshot.metadata(), before).isEmpty();
    if (problem.isPresent() && wasSound) {
      throw new DeltaException(problem.get());
    }
  }

  /** Does the same for the options about partitions, given all options before and after. */
  public void requirePartitionRules(Map<String, String> before, Map<String, String> after) {
    Optional<String> problem = PartitionRules.problem(metadata, Configuration.fromMap(after));
    if (problem.isPresent()
        && PartitionRules.problem(snapshot.metadata(), Configuration.fromMap(before)).isEmpty()) {
      throw new DeltaException(problem.get());
    }
  }

  public ColumnEditor columns() {
    return new ColumnEditor(this);
  }

  public void comment(@Nullable String comment) {
    metadata = metadata.withDescription(comment);
    note(
        "SET TBLPROPERTIES",
        "properties",
        Json.write(Json.object().put(PropertyEditor.COMMENT, comment)));
  }

  /** Sets the clustering columns, or with none, ends the clustering. No file is rewritten. */
  public void clusterBy(List<ColumnPath> columns) {
    String before = ColumnPath.toList(ClusterBy.columns(metadata));
    String after = ColumnPath.toList(columns);
    if (!after.equalsIgnoreCase(before)) {
      metadata = metadata.withProperty(ClusterBy.KEY, after);
      note("CLUSTER BY", "oldClusteringColumns", before);
      note("CLUSTER BY", "newClusteringColumns", after);
    }
  }

  public void setProperties(Map<String, String> typed) {
    new PropertyEditor(this).set(typed);
  }

  public void unsetProperties(List<String> keys, boolean ifExists) {
    new PropertyEditor(this).unset(keys, ifExists);
  }

  public void addConstraint(String name, String condition) {
    String existing = metadata.configuration().get(constraintKey(name));
    if (existing != null) {
      throw new DeltaException(
          "It has a constraint `" + name + "` already: " + existing + ". Drop that first.");
    }
    constrain(name, condition);
    note("ADD CONSTRAINT", "name", name);
    note("ADD CONSTRAINT", "expr", condition);
  }

  public void dropConstraint(String name, boolean ifExists) {
    String condition = metadata.configuration().get(constraintKey(name));
    if (condition != null) {
      metadata = metadata.withProperty(constraintKey(name), null);
      note("DROP CONSTRAINT", "name", name);
      note("DROP CONSTRAINT", "expr", condition);
      note("DROP CONSTRAINT", "existed", "true");
    } else if (!ifExists) {
      throw new DeltaException(
          "It has no constraint `" + name + "`. SHOW TBLPROPERTIES lists them.");
    }
  }

  ExistingRows existingRows() {
    return new ExistingRows(session, snapshot);
  }

  Snapshot snapshot() {
    return snapshot;
  }

  Metadata metadata() {
    return metadata;
  }

  void update(Metadata changed) {
    metadata = changed;
  }

  void require(String rule, String condition) {
    conditions.put(rule, condition);
  }

  /** Describes the change for the history. The first kind of change names the commit. */
  void note(String kind, String parameter, String value) {
    if (operation == null || operation.equals(kind)) {
      operation = kind;
      parameters.put(parameter, value);
    }
  }

  /** Adds to a parameter that is a JSON array. */
  void noteItem(String kind, String parameter, JsonNode item) {
    ArrayNode items = (ArrayNode) Json.parse(parameters.getOrDefault(parameter, "[]"));
    note(kind, parameter, Json.write(items.add(item)));
  }

  void constrain(String name, String condition) {
    metadata = metadata.withProperty(constraintKey(name), condition);
    CheckConstraints.requireValid(metadata.schema(), name, condition);
    require("the constraint `" + name + "`", condition);
  }

  private static String constraintKey(String name) {
    return TableProperties.CONSTRAINT_PREFIX + name.toLowerCase(Locale.ROOT);
  }

  private void commit() {
    if (ColumnMappingRemoval.isAllThatChanges(snapshot.metadata(), metadata)) {
      ColumnMappingRemoval.run(
          session,
          snapshot,
          metadata.configuration().get(TableProperties.COLUMN_MAPPING_MODE.key()));
      return;
    }
    Transaction transaction =
        RowIds.beginChange(snapshot, metadata)
            .operation(operation == null ? "SET TBLPROPERTIES" : operation, parameters);
    List<String> key = FlinkDeclarations.primaryKey(metadata);
    boolean newKey =
        !key.isEmpty()
            && !"RENAME COLUMN".equals(operation)
            && !key.equals(FlinkDeclarations.primaryKey(snapshot.metadata()));
    if (newKey || !conditions.isEmpty()) {
      transaction.reads(Predicate.TRUE);
      // After a backfill of row ids, the transaction starts from a later version than the edit did.
      ExistingRows rows = new ExistingRows(session, transaction.readSnapshot().orElseThrow());
      conditions.forEach(rows::require);
      if (newKey) {
        rows.requireUnique(key);
      }
    }
    transaction.commit();
  }
}
