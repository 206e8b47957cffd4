package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.plan.ScanSummary;
import dev.flinkdelta.source.internal.spec.EventTime;
import dev.flinkdelta.source.internal.spec.Provenance;
import dev.flinkdelta.source.internal.spec.Query;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.RenamedColumns;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.session.Session;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.LookupTableSource.LookupRuntimeProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.ScanTableSource.ScanContext;
import org.apache.flink.table.connector.source.ScanTableSource.ScanRuntimeProvider;
import org.apache.flink.table.connector.source.abilities.SupportsAggregatePushDown;
import org.apache.flink.table.connector.source.abilities.SupportsDynamicFiltering;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.connector.source.abilities.SupportsStatisticReport;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.AggregateExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.plan.stats.TableStats;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A Delta table in a query. It gathers what the planner pushes down into a {@link ScanSpec}.
 *
 * <p>The version is fixed when the source is made, so that what is answered from the log while
 * planning and what the job then reads are the same table.
 */
public class DeltaTableSource
    implements ScanTableSource,
        LookupTableSource,
        SupportsProjectionPushDown,
        SupportsReadingMetadata,
        SupportsFilterPushDown,
        SupportsLimitPushDown,
        SupportsAggregatePushDown,
        SupportsDynamicFiltering,
        SupportsStatisticReport,
        SupportsWatermarkPushDown,
        SupportsSourceWatermark {
  private final TableSpec table;
  private final DeclaredColumns declared;
  private final Set<List<String>> joinedBy = new HashSet<>();
  private Supplier<Optional<Instant>> clock = Optional::empty;
  private Runnable whenPlanned = () -> {};
  private ScanSpec scan;
  private List<ScanColumn> physical;
  private LogAggregates.@Nullable Answer answer;

  private DeltaTableSource(TableSpec table, boolean streaming) {
    this(
        table,
        streaming,
        options ->
            RenamedColumns.follow(LogAccess.open(table.table(), options), table.physicalType()));
  }

  /** Reads a table that is reached in another way than through its log. */
  public DeltaTableSource(
      TableSpec table, boolean streaming, Function<ReadOptions, ScanSpec> open) {
    ReadOptions options =
        ReadOptions.ofSql(table.table(), table.options(), streaming, table.zone());
    this.table = table;
    this.declared = new DeclaredColumns(table, options);
    this.physical = declared.all();
    this.scan = open.apply(options).with(Query.of(physical));
  }

  DeltaTableSource(DeltaTableSource other) {
    this.table = other.table;
    this.declared = other.declared;
    this.physical = other.physical;
    this.scan = other.scan;
    this.answer = other.answer;
    this.clock = other.clock;
    this.whenPlanned = other.whenPlanned;
    this.joinedBy.addAll(other.joinedBy);
  }

  /** Opens a table for a query of a session, whose clock and planner then help to skip files. */
  public static DeltaTableSource open(TableSpec table, ReadableConfig config) {
    Session session = Session.of(config);
    DeltaTableSource source = new DeltaTableSource(table, session.isStreaming());
    source.clock = session::queryStart;
    // A stream must keep its operators, since its savepoints name them.
    return !session.isStreaming()
            && PlannerPruning.isWanted(table.partitionKeys())
            && PartitionListingSource.canList(source.scan, table)
        ? new PartitionListingSource(source, table)
        : source.withLookupShuffle();
  }

  /** Returns a source that routes the rows of lookup joins, if this Flink lets it. */
  public DeltaTableSource withLookupShuffle() {
    return LookupProviders.canShuffle() ? ShufflingSource.of(this) : this;
  }

  /** Sets what is run each time the planner asks how to read the table. */
  public void onPlanning(Runnable action) {
    whenPlanned = action;
  }

  ScanSpec scan() {
    return scan;
  }

  /** Adds to the scan's filter. */
  void narrow(Predicate filter) {
    scan =
        scan.with(scan.query().withFilter(Predicate.and(List.of(scan.query().filter(), filter))));
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return isChangelog() ? ChangelogMode.all() : ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    whenPlanned.run();
    return answer == null
        ? ScanProviders.scan(scan, table.primaryKey())
        : ScanProviders.answer(scan, answer, context);
  }

  @Override
  public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
    return LookupProviders.of(LookupProviders.spec(scan, context.getKeys(), false));
  }

  @Override
  public boolean supportsNestedProjection() {
    return true;
  }

  @Override
  public void applyProjection(int[][] fields, DataType producedType) {
    physical = declared.project(fields);
    scan = scan.with(scan.query().withColumns(physical));
  }

  @Override
  public Map<String, DataType> listReadableMetadata() {
    Map<String, DataType> keys = new LinkedHashMap<>();
    Provenance.METADATA.forEach(column -> keys.put(column.key(), column.type()));
    return keys;
  }

  @Override
  public void applyReadableMetadata(List<String> keys, DataType producedType) {
    List<ScanColumn> columns = new ArrayList<>(physical);
    keys.forEach(key -> columns.add(ScanColumn.of(Provenance.ofKey(key))));
    scan = scan.with(scan.query().withColumns(columns));
  }

  @Override
  public Result applyFilters(List<ResolvedExpression> filters) {
    Evaluator evaluator = new Evaluator(scan.metadata(), table.zone(), clock.get().orElse(null));
    ScanFilters.Pushed pushed = scanFilters().push(scan.query(), filters, evaluator);
    scan = scan.with(scan.query().withFilter(pushed.filter()));
    return pushed.forPlanner();
  }

  @Override
  public void applyLimit(long limit) {
    if (scan.options().readsOneSnapshot() && !scanFilters().namesAChar(scan.query().filter())) {
      scan = scan.with(scan.query().withLimit(limit));
    }
  }

  @Override
  public boolean applyAggregates(
      List<int[]> groupingSets, List<AggregateExpression> aggregates, DataType producedType) {
    // The planner also offers groups whose keys a Calc computes, with indexes into that Calc.
    if (groupingSets.stream().allMatch(keys -> keys.length == 0)
        && scan.options().readsOneSnapshot()
        && scan.query().limit() == Query.NO_LIMIT
        && joinedBy.isEmpty()
        && scanFilters().isOnPartitions(scan.query().filter())) {
      answer = LogAggregates.answer(scan, aggregates, producedType);
    }
    return answer != null;
  }

  @Override
  public List<String> listAcceptedFilterFields() {
    if (!ScanProviders.canPruneAtRunTime() || scan.query().limit() != Query.NO_LIMIT) {
      return List.of();
    }
    return physical.stream()
        .map(ScanColumn::name)
        .filter(scan.metadata()::isPartitionColumn)
        .filter(
            name -> StringLimits.charAt(scan.metadata().schema(), ColumnPath.of(name)).isEmpty())
        .toList();
  }

  @Override
  public void applyDynamicFiltering(List<String> fields) {
    // The planner does not copy a source that two joins share, and their keys cannot be told apart.
    joinedBy.add(fields);
    scan = scan.with(scan.query().withJoinKeys(joinedBy.size() == 1 ? fields : List.of()));
  }

  @Override
  public TableStats reportStatistics() {
    long rows = scan.options().readsOneSnapshot() ? ScanSummary.of(scan).rows() : -1;
    return rows < 0 ? TableStats.UNKNOWN : new TableStats(rows);
  }

  @Override
  public void applyWatermark(WatermarkStrategy<RowData> strategy) {
    scan = scan.with(scan.query().withEventTime(new EventTime(declared.timeColumn(), strategy)));
  }

  @Override
  public void applySourceWatermark() {
    scan = scan.with(scan.query().withEventTime(EventTime.ofTable(declared.timeColumn())));
  }

  @Override
  public DynamicTableSource copy() {
    return new DeltaTableSource(this);
  }

  @Override
  public String asSummaryString() {
    return "Delta " + table;
  }

  private boolean isChangelog() {
    return scan.options().mode() == ReadOptions.Mode.CHANGELOG;
  }

  private ScanFilters scanFilters() {
    return new ScanFilters(scan.metadata());
  }
}
