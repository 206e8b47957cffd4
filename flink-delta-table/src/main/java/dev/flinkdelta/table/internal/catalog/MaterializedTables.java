package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.definition.MaterializedDefinition;
import dev.flinkdelta.table.internal.flink.CallingStatement;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.CatalogedTable;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogMaterializedTable.RefreshStatus;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogMaterializedTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.types.DataType;

/**
 * Creates, describes and changes Flink's materialized tables. Each is a Delta table with a {@link
 * MaterializedDefinition}. The SQL gateway runs the refresh, and only tells the catalog about it.
 */
final class MaterializedTables {
  static final List<ConfigOption<?>> OVERWRITE_OPTIONS =
      List.of(
          DeltaOptions.REPLACE_WHERE,
          DeltaOptions.OVERWRITE_SCHEMA,
          DeltaOptions.PARTITION_OVERWRITE_MODE);

  private static final Pattern HINT_KEY = Pattern.compile("'([^']*)'\\s*=");

  private final NameResolver names;
  private final TableLoader loader;
  private final TableCreator creator;
  private final TableChanger changer;
  private final RefreshRestarts restarts;

  MaterializedTables(
      NameResolver names, TableLoader loader, TableCreator creator, TableChanger changer) {
    this.names = names;
    this.loader = loader;
    this.creator = creator;
    this.changer = changer;
    this.restarts = new RefreshRestarts(names);
  }

  /**
   * Returns the definition that holds under a name. By its path, or under a second name, the table
   * is a plain one, so that dropping that name does not stop the refresh.
   */
  private static Optional<MaterializedDefinition> definition(
      ObjectPath name, boolean managed, Metadata metadata) {
    return MaterializedDefinition.in(metadata)
        .filter(found -> !NameResolver.isPath(name))
        .filter(found -> managed || found.name().equalsIgnoreCase(name.getFullName()));
  }

  /** Refuses a statement that would take a materialized table away from under its refresh. */
  static void requirePlain(ObjectPath name, ResolvedName found, String verb) {
    if (opensAsMaterialized(name, found)) {
      throw new DeltaException(
          "Cannot %s %s: it is a materialized table. Use ALTER MATERIALIZED TABLE, or drop it first."
              .formatted(verb, name));
    }
  }

  /** Returns a table as Flink is to see it, given its description as a plain one. */
  CatalogBaseTable describe(ObjectPath name, CatalogBaseTable plain) {
    if (!(plain instanceof CatalogedTable table)
        || table.isReadOnly()
        || table.snapshot() == null) {
      return plain;
    }
    Metadata metadata = table.snapshot().metadata();
    boolean managed = table.getOptions().containsKey(DeclaredOptions.MANAGED_PATH);
    return definition(name, managed, metadata)
        .<CatalogBaseTable>map(definition -> definition.describe(table, metadata))
        .orElse(plain);
  }

  /** Returns a materialized table as a plain one, or empty if the name is anything else. */
  Optional<CatalogedTable> asPlain(ObjectPath name) {
    return names
        .find(name)
        .filter(found -> isMaterialized(name, found))
        .flatMap(found -> loader.load(name, null))
        .map(CatalogedTable.class::cast);
  }

  RefreshRestarts restarts() {
    return restarts;
  }

  List<String> among(String database, List<String> tables) {
    return tables.stream()
        .filter(
            table -> {
              ObjectPath name = new ObjectPath(database, table);
              return names.find(name).filter(found -> opensAsMaterialized(name, found)).isPresent();
            })
        .toList();
  }

  /** Returns false if the name is taken. */
  boolean create(ObjectPath name, ResolvedCatalogMaterializedTable table) {
    if (names.find(name).isPresent()) {
      return false;
    }
    check(name, table);
    if (NameResolver.isPath(name) || !NameResolver.isDelta(table.getOptions())) {
      throw refusal(
          name,
          "it must be a Delta table in a database of this catalog. Give it a name, and no other 'connector'");
    }
    ResolvedCatalogTable plain = table.toResolvedCatalogTable();
    DeclaredOptions declared = DeclaredOptions.of(plain);
    if (declared.path() != null && creator.target(name, declared, null).table().log().exists()) {
      throw refusal(
          name,
          "its refresh would replace the rows of the table at "
              + declared.path()
              + ". Choose an empty folder");
    }
    Map<String, String> options = new HashMap<>(table.getOptions());
    options.put(MaterializedDefinition.PROPERTY, definitionOf(name, table).toJson());
    return creator.create(name, plain.copy(options));
  }

  /** Stores the new definition in one commit with the changes of columns and options. */
  void alter(
      ObjectPath name,
      ResolvedName found,
      ResolvedCatalogMaterializedTable changed,
      List<TableChange> changes) {
    check(name, changed);
    if (!isMaterialized(name, found)) {
      throw refusal(name, "it is a plain table. Drop it first");
    }
    TableRef table = Objects.requireNonNull(found.table());
    MaterializedDefinition definition = definitionOf(name, changed);
    if (undoesNewColumns(table, definition, changed, changes)) {
      return;
    }
    List<TableChange> plain = new ArrayList<>(changes);
    plain.removeIf(change -> !isOfThePlainTable(change, changed));
    plain.add(TableChange.set(MaterializedDefinition.PROPERTY, definition.toJson()));
    changer.alter(found, changed.toResolvedCatalogTable(), plain);
    if (definition.status() == RefreshStatus.ACTIVATED) {
      restarts.started(table, definition);
    }
  }

  /** Makes the files that a dropped name leaves behind a plain table. */
  void beforeDrop(ObjectPath name, ResolvedName found) {
    if (found.entry() instanceof Entry.External link && opensAsMaterialized(name, found)) {
      Snapshot latest = link.table().log().latest();
      Transaction.on(latest)
          .metadata(latest.metadata().withProperty(MaterializedDefinition.PROPERTY, null))
          .operation("UNSET TBLPROPERTIES", Map.of())
          .commit();
    }
  }

  private static boolean isMaterialized(ObjectPath name, ResolvedName found) {
    return found.entry() instanceof Entry.Table entry
        && entry
            .table()
            .log()
            .latestIfExists()
            .flatMap(latest -> definition(name, found.isManaged(), latest.metadata()))
            .isPresent();
  }

  /** A table that does not open can still be dropped or renamed, and fails no list of others. */
  private static boolean opensAsMaterialized(ObjectPath name, ResolvedName found) {
    try {
      return isMaterialized(name, found);
    } catch (DeltaException unreadable) {
      return false;
    }
  }

  private static MaterializedDefinition definitionOf(
      ObjectPath name, ResolvedCatalogMaterializedTable table) {
    return MaterializedDefinition.of(name.getFullName(), table);
  }

  private static void check(ObjectPath name, ResolvedCatalogMaterializedTable table) {
    if (CallingStatement.changesMaterializedTableWithoutGateway()) {
      throw refusal(name, "only Flink's SQL gateway runs the refresh. Send the statement there");
    }
    DeclaredOptions declared = DeclaredOptions.withOwnProperties(table.getOptions());
    for (ConfigOption<?> option : OVERWRITE_OPTIONS) {
      if (declared.options().containsKey(option.key())) {
        throw refusal(
            name, "the refresh decides what it replaces. Leave out '" + option.key() + "'");
      }
    }
    for (Token token : Lexer.tokenize(table.getDefinitionQuery())) {
      if (token.kind() == Token.Kind.HINT
          && HINT_KEY.matcher(token.value()).results().anyMatch(key -> isSecret(key.group(1)))) {
        throw refusal(
            name,
            "its query is stored in the log, and a hint in it holds credentials. Give them to the catalog or to the table that is read");
      }
    }
  }

  private static boolean isSecret(String key) {
    return key.startsWith("fs.") || GlobalConfiguration.isSensitive(key);
  }

  /** CREATE OR ALTER resets every option that it does not list, even those that we added. */
  private static boolean isOfThePlainTable(
      TableChange change, ResolvedCatalogMaterializedTable table) {
    if (change instanceof TableChange.ResetOption reset) {
      return !reset.getKey().equals("connector")
          && DeclaredOptions.pathIn(Map.of(reset.getKey(), "")).isEmpty()
          && !(reset.getKey().equals(TableProperties.DELETION_VECTORS.key())
              && table.getResolvedSchema().getPrimaryKey().isPresent());
    }
    return !(change instanceof TableChange.ModifyRefreshStatus
        || change instanceof TableChange.ModifyRefreshHandler
        // Flink 1.20 lacks this class.
        || change.getClass().getSimpleName().equals("ModifyDefinitionQuery"));
  }

  /**
   * When the job of a new query does not start, the gateway drops the columns that it has just
   * added. Dropping needs column mapping, but no file has these columns, so the commit is undone.
   */
  private static boolean undoesNewColumns(
      TableRef table,
      MaterializedDefinition definition,
      ResolvedCatalogMaterializedTable changed,
      List<TableChange> changes) {
    if (changes.stream().noneMatch(TableChange.DropColumn.class::isInstance)) {
      return false;
    }
    Snapshot latest = table.log().latest();
    Metadata before = table.log().snapshotAt(Math.max(0, latest.version() - 1)).metadata();
    List<String> columns =
        DataType.getFieldNames(changed.getResolvedSchema().toPhysicalRowDataType());
    if (latest.metadata().columnMappingMode() != ColumnMappingMode.NONE
        || !before.schema().names().equals(columns)
        || !MaterializedDefinition.in(before).equals(Optional.of(definition))) {
      return false;
    }
    Transaction.on(latest)
        .reads(Predicate.TRUE)
        .restoredMetadata(before)
        .operation("DROP COLUMNS", Map.of())
        .commit();
    return true;
  }

  private static DeltaException refusal(ObjectPath name, String cause) {
    return new DeltaException("Cannot define the materialized table " + name + ": " + cause + ".");
  }
}
