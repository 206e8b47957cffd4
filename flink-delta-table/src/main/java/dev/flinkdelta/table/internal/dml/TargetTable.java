package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.Staging;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.change.ChangeLayout;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.jspecify.annotations.Nullable;

/**
 * The table that a statement changes.
 *
 * @param spec as it was declared, with {@link RowAddressColumns} and without the options of a
 *     stream
 * @param alias its name in the statement's expressions
 * @param evolved the metadata that the statement leaves, or null if it may not change the schema
 */
public record TargetTable(
    TableSpec spec, Snapshot snapshot, String alias, @Nullable Metadata evolved) {
  /** Loads a table, with options that take precedence over its own. */
  @SuppressWarnings("deprecation") // The schema constructor that replaces it is not in Flink 2.0.
  public static TargetTable of(
      TableEnvironment env, NamedTable table, Map<String, String> hints, String alias) {
    Map<String, String> options =
        new HashMap<>(DeclaredOptions.withOwnProperties(table.options()).options());
    options.putAll(DeclaredOptions.strict(hints).options());
    if (Stream.of(DeltaOptions.VERSION_AS_OF, DeltaOptions.TIMESTAMP_AS_OF)
        .anyMatch(option -> options.containsKey(option.key()))) {
      throw new DeltaException(
          "Cannot change "
              + table
              + ": it is declared as an older version. Declare it without versionAsOf and timestampAsOf.");
    }
    DeltaOptions.all()
        .forEach(
            (option, scope) -> {
              if (scope == DeltaOptions.Scope.READ
                  && !option.equals(DeltaOptions.SCAN_PARALLELISM)
                  && !option.equals(DeltaOptions.SCAN_SPLIT_SIZE)) {
                options.remove(option.key());
              }
            });
    List<Column> columns = new ArrayList<>(table.schema().getColumns());
    RowAddressColumns.of(table.schema()).stream()
        .filter(c -> !columns.contains(c))
        .forEach(columns::add);
    ResolvedSchema schema =
        new ResolvedSchema(columns, List.of(), table.schema().getPrimaryKey().orElse(null));
    Snapshot snapshot = table.latest();
    snapshot.checkWritable();
    TableSpec spec =
        new TableSpec(
            table.ref(),
            options,
            schema,
            partitionKeys(snapshot, schema),
            null,
            Map.of(),
            Session.of(env).zone(),
            purpose -> Staging.NOTHING_LEFT);
    return new TargetTable(spec, snapshot, alias, null);
  }

  /** Lets a MERGE add columns to the table, and widen them. */
  public TargetTable withSchemaEvolution() {
    return evolvedTo(snapshot.metadata());
  }

  TargetTable evolvedTo(Metadata metadata) {
    return new TargetTable(spec, snapshot, alias, metadata);
  }

  boolean evolves() {
    return evolved != null;
  }

  /** Returns the schema of the rows that the statement writes. */
  StructType schema() {
    return evolved == null ? snapshot.schema() : evolved.schema();
  }

  ChangeLayout.@Nullable SchemaChange schemaChange() {
    return evolved == null || evolved.equals(snapshot.metadata())
        ? null
        : new ChangeLayout.SchemaChange(snapshot.metadata(), evolved);
  }

  /** Returns none if the declaration leaves one out, or spells it otherwise. */
  private static List<String> partitionKeys(Snapshot snapshot, ResolvedSchema declared) {
    List<String> keys = snapshot.metadata().partitionColumns();
    return keys.stream()
            .allMatch(key -> declared.getColumn(key).filter(Column::isPhysical).isPresent())
        ? keys
        : List.of();
  }

  TableRef ref() {
    return spec.table();
  }

  String sqlAlias() {
    return SqlText.name(alias);
  }

  /** Returns what follows FROM, for the name of the table's stand-in. */
  String aliased(String standIn) {
    return standIn + " AS " + sqlAlias();
  }

  String fileColumn() {
    return locator(0);
  }

  String positionColumn() {
    return locator(1);
  }

  private String locator(int index) {
    return sqlAlias()
        + "."
        + SqlText.name(RowAddressColumns.of(spec.schema()).get(index).getName());
  }
}
