package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UniFormHook;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.schema.FilledColumns;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.schema.SchemaFit;
import dev.flinkdelta.core.internal.schema.SchemaMerge;
import dev.flinkdelta.core.internal.types.NameLists;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteBasis.SchemaChange;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what table a job's files are written for, or refuses the job. It writes nothing. */
public final class WritePlanner {
  private static final Logger LOG = LoggerFactory.getLogger(WritePlanner.class);

  private WritePlanner() {}

  /** Plans a write of rows with the given columns into a table, which may not exist. */
  public static WriteBasis plan(
      SinkSpec spec, TableRef table, @Nullable Snapshot latest, StructType columns) {
    WriteMode mode = spec.mode();
    if (latest == null) {
      if (mode.kind() == WriteMode.Kind.REPLACE) {
        throw new DeltaException(
            "Cannot replace " + table + ": there is no table. Use CREATE OR REPLACE TABLE.");
      }
      FilledColumns.requireValid(table.root(), spec.definition());
      Metadata created = TableCreation.underNewId(spec.definition());
      return new WriteBasis(
          -1, MetadataChanges.prepare(table.root(), null, created), SchemaChange.REPLACE, mode);
    } else if (mode.kind() == WriteMode.Kind.CREATE) {
      throw new DeltaException(
          "Cannot create " + table + ": there is a table already. Use CREATE OR REPLACE TABLE.");
    }
    WriteBasis basis = new WriteBasis(latest.version(), latest.metadata(), SchemaChange.NONE, mode);
    if (mode.kind() == WriteMode.Kind.CREATE_IF_ABSENT) {
      return basis;
    }
    latest.checkWritable();
    Optional<String> missingJar = UniFormHook.missingFor(latest.metadata());
    if (missingJar.isPresent() && (mode.appends() || mode.overwrites())) {
      throw new DeltaException("Cannot write to " + table + ": " + missingJar.get() + ".");
    }
    if (!mode.appends() && TableProperties.APPEND_ONLY.get(latest.metadata())) {
      throw new DeltaException(
          "Cannot overwrite %s: it is append-only. Set 'delta.appendOnly' = 'false' to allow that."
              .formatted(latest));
    } else if (!mode.appends()
        && (!mode.overwrites() || spec.options().get(DeltaOptions.OVERWRITE_SCHEMA))) {
      Metadata replaced = replacement(spec, latest.metadata());
      FilledColumns.requireValid(table.root(), replaced);
      return new WriteBasis(
          latest.version(),
          MetadataChanges.prepare(table.root(), latest.metadata(), replaced),
          SchemaChange.REPLACE,
          mode);
    }
    checkDeclaration(spec, latest);
    if (spec.options().get(DeltaOptions.MERGE_SCHEMA)) {
      basis = basis.grownTo(merge(spec, table, latest.metadata(), columns));
    }
    checkFit(latest, basis.metadata(), columns);
    return basis;
  }

  /** Refuses columns that do not fit a table, with every difference listed. */
  public static void checkFit(Snapshot table, Metadata metadata, StructType columns) {
    List<String> differences = SchemaFit.differences(columns, metadata.schema());
    if (!differences.isEmpty()) {
      throw new DeltaException(
          "Cannot write to %s: %s. Cast or leave out the columns in the query, add new ones with 'mergeSchema' = 'true', or overwrite the table with 'overwriteSchema' = 'true'."
              .formatted(table, String.join("; ", differences)));
    }
  }

  /** Refuses a partitioning other than the table's. A job that declares none follows the table. */
  public static void checkDeclaration(SinkSpec spec, Snapshot table) {
    List<String> declared = spec.definition().partitionColumns();
    List<String> actual = table.metadata().partitionColumns();
    if (!declared.isEmpty() && !NameLists.lowerCase(declared).equals(NameLists.lowerCase(actual))) {
      throw new DeltaException(
          "Cannot write to %s: the job partitions by %s, but the table by %s. Declare the table's partitioning, or overwrite the table with 'overwriteSchema' = 'true'."
              .formatted(table, declared, actual));
    }
    FilledColumns.disagreement(spec.definition().schema(), table.schema())
        .ifPresent(
            column -> {
              throw new DeltaException(
                  "Cannot write to %s: the job declares a DEFAULT or GENERATED for `%s` that the table does not have. Leave the clause out, or change the table."
                      .formatted(table, column));
            });
    spec.definition()
        .configuration()
        .forEach(
            (key, value) -> {
              if (key.startsWith("delta.")
                  && !value.equals(ClusterBy.properties(table.metadata()).get(key))) {
                LOG.warn("The job does not change '{}' of {}. ALTER TABLE does.", key, table);
              }
            });
  }

  /** Returns a table's metadata with the new fields of a job, and its wider types if allowed. */
  public static Metadata merge(
      SinkSpec spec, TableRef table, Metadata current, StructType columns) {
    boolean widen =
        TableProperties.TYPE_WIDENING.isSet(current)
            ? TableProperties.TYPE_WIDENING.get(current)
            : TableProperties.TYPE_WIDENING.get(spec.definition())
                || current.configuration().containsKey(TableProperties.WIDEN_ON_DEMAND);
    StructType schema = new SchemaMerge(widen).struct(current.schema(), columns);
    if (schema.equals(current.schema())) {
      return current;
    }
    Metadata merged = current.withSchema(schema);
    if (widen
        && Types.allFields(schema)
            .anyMatch(f -> f.metadata().containsKey(StructField.TYPE_CHANGES))) {
      merged = merged.withProperty(TableProperties.TYPE_WIDENING.key(), "true");
    }
    return MetadataChanges.prepare(table.root(), current, merged);
  }

  private static Metadata replacement(SinkSpec spec, Metadata current) {
    Metadata definition = spec.definition();
    if (!spec.mode().overwrites()) {
      return MetadataChanges.replacement(
          current, definition, spec.table().backend().requiredProperties());
    }
    Map<String, String> properties = new HashMap<>(current.configuration());
    properties.keySet().removeIf(WritePlanner::describesColumns);
    properties.putAll(definition.configuration());
    return current
        .withConfiguration(properties)
        .withSchema(definition.schema(), definition.partitionColumns());
  }

  /**
   * Tells the key, its ordering and merge engine, watermarks and computed columns from other
   * properties.
   */
  private static boolean describesColumns(String property) {
    return MergeProperties.isKey(property)
        || (property.startsWith("flink.")
            && (!property.startsWith(DeltaOptions.STORED_PREFIX)
                || property.equals(
                    DeltaOptions.STORED_PREFIX + DeltaOptions.SINK_ORDERING_COLUMN.key())));
  }
}
