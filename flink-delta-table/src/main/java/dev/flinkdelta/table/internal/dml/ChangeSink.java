package dev.flinkdelta.table.internal.dml;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.source.internal.spec.Provenance;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.change.ChangeJob;
import dev.flinkdelta.table.internal.change.ChangeLayout;
import dev.flinkdelta.table.internal.change.ClauseEffect;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.change.PartitionDelete;
import dev.flinkdelta.table.internal.source.Condition;
import dev.flinkdelta.table.internal.source.Evaluator;
import dev.flinkdelta.table.internal.source.FilterTranslator;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsDeletePushDown;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The sink of an UPDATE, DELETE or MERGE. The table's own sink hands these statements to it. */
public final class ChangeSink
    implements DynamicTableSink,
        SupportsDeletePushDown,
        SupportsPartitioning,
        SupportsRowLevelDelete,
        SupportsRowLevelUpdate {
  private final TableSpec table;
  private @Nullable Operation operation;
  private @Nullable ChangeLayout layout;
  private Supplier<Optional<Long>> partitionDelete = Optional::empty;

  public ChangeSink(TableSpec table) {
    this(table, null, null);
  }

  /** Takes what is known of a statement that we parsed ourselves. */
  ChangeSink(TableSpec table, @Nullable Operation operation, @Nullable ChangeLayout layout) {
    this.table = table;
    this.operation = operation;
    this.layout = layout;
  }

  /** Tells whether the statement being planned changes rows, or is an INSERT. */
  public boolean isInUse() {
    return layout != null;
  }

  @Override
  public boolean applyDeleteFilters(List<ResolvedExpression> filters) {
    checkReadsLatestRows(describe("DELETE", null));
    Snapshot snapshot = table.table().log().latest();
    List<ScanColumn> columns =
        table.schema().getColumns().stream().map(ChangeSink::scanned).toList();
    FilterTranslator translator =
        FilterTranslator.forDelete(
            new Evaluator(
                snapshot.metadata(), table.zone(), Instant.now().truncatedTo(ChronoUnit.MILLIS)),
            columns);
    List<Condition> terms = filters.stream().map(translator::translate).toList();
    Predicate predicate = Predicate.and(terms.stream().map(Condition::predicate).toList());
    if (!terms.stream().allMatch(Condition::exact)
        || !predicate.columns().stream().allMatch(path -> decidesFiles(snapshot, path))
        || !PartitionDelete.isCertain(snapshot, table, predicate)) {
      return false;
    }
    Operation delete = describe("DELETE", filters.isEmpty() ? null : predicate.toString());
    partitionDelete = () -> PartitionDelete.run(snapshot, table, predicate, delete);
    return true;
  }

  /**
   * Returns a stored column as itself. A computed or metadata column gets a placeholder, from which
   * no predicate can be made.
   */
  private static ScanColumn scanned(Column column) {
    return column.isPhysical()
        ? new ScanColumn.Data(
            ColumnPath.of(column.getName()), column.getDataType().getLogicalType())
        : ScanColumn.of(Provenance.FILE_PATH);
  }

  /** With floating-point values, a filter of files keeps some that only might match. */
  private static boolean decidesFiles(Snapshot snapshot, ColumnPath path) {
    DataType type = snapshot.schema().find(path).orElseThrow().type();
    return snapshot.metadata().isPartitionColumn(path.names().get(0))
        && type != PrimitiveType.FLOAT
        && type != PrimitiveType.DOUBLE;
  }

  @Override
  public Optional<Long> executeDeletion() {
    return partitionDelete.get();
  }

  @Override
  public RowLevelDeleteInfo applyRowLevelDelete(@Nullable RowLevelModificationScanContext context) {
    List<Column> required = require(describe("DELETE", null), List.of(), ClauseEffect.DELETE);
    return new RowLevelDeleteInfo() {
      @Override
      public Optional<List<Column>> requiredColumns() {
        return Optional.of(required);
      }
    };
  }

  @Override
  public RowLevelUpdateInfo applyRowLevelUpdate(
      List<Column> updated, @Nullable RowLevelModificationScanContext context) {
    Map<ColumnPath, Integer> values = new HashMap<>();
    updated.forEach(column -> values.put(ColumnPath.of(column.getName()), values.size()));
    Operation update = describe("UPDATE", null);
    Assignments.checkKeyStays(
        table, table.table().log().latest().metadata(), values.keySet(), update);
    List<Column> required =
        require(update, updated, new ClauseEffect(ClauseEffect.Kind.UPDATE, values, false));
    return new RowLevelUpdateInfo() {
      @Override
      public Optional<List<Column>> requiredColumns() {
        return Optional.of(required);
      }
    };
  }

  private Operation describe(String name, @Nullable String condition) {
    return operation != null ? operation : Operation.of(name, condition);
  }

  private List<Column> require(Operation statement, List<Column> values, ClauseEffect effect) {
    checkReadsLatestRows(statement);
    ResolvedSchema schema = table.schema();
    List<Column> locators = RowAddressColumns.of(schema);
    // To add the row's file and position, Flink puts a bare scan under the statement. That shifts
    // the indexes of computed and metadata columns.
    if (!schema.getColumns().containsAll(locators)
        && !schema.getColumns().stream().allMatch(Column::isPhysical)) {
      throw statement.refuse(
          table.table(),
          "Flink cannot plan it for a table with computed or metadata columns, unless it also declares `file_path STRING METADATA VIRTUAL` and `row_position BIGINT METADATA VIRTUAL`. Add those, or run the statement through DeltaSql or the flink-delta command.");
    }
    List<Column> required = new ArrayList<>(values);
    required.addAll(locators);
    RowType type = (RowType) ResolvedSchema.of(required).toSourceRowDataType().getLogicalType();
    // Flink does not show a sink the condition.
    operation = operation != null ? operation : new Operation(statement.name(), Map.of(), Map.of());
    layout = new ChangeLayout(type, List.of(effect), false, false);
    return required;
  }

  private void checkReadsLatestRows(Operation statement) {
    ReadOptions read = ReadOptions.ofSql(table.table(), table.options(), false, table.zone());
    if (read.isTimeTravel()
        || !read.readsOneSnapshot()
        || read.mode() != ReadOptions.Mode.APPENDS) {
      throw statement.refuse(
          table.table(),
          "it is declared as an older version, a stream or a change feed. Declare it without such options.");
    }
  }

  /**
   * Flink asks this of any sink of a partitioned table. These statements have no PARTITION clause.
   */
  @Override
  public void applyStaticPartition(Map<String, String> partition) {}

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return ChangelogMode.insertOnly();
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    Operation statement = requireNonNull(operation);
    ChangeLayout rows = requireNonNull(layout);
    // Not a lambda, since this interface has no single abstract method on Flink 1.20.
    return new DataStreamSinkProvider() {
      @Override
      public DataStreamSink<?> consumeDataStream(
          ProviderContext context, DataStream<RowData> changes) {
        return ChangeJob.attach(changes, table, statement, rows);
      }
    };
  }

  @Override
  public ChangeSink copy() {
    ChangeSink copy = new ChangeSink(table, operation, layout);
    copy.partitionDelete = partitionDelete;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Delta " + table;
  }
}
