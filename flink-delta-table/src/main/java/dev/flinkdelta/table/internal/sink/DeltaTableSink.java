package dev.flinkdelta.table.internal.sink;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.merge.MergeSettings;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.RestoreAwareSink;
import dev.flinkdelta.sink.internal.SinkTopology;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.WriteModes;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.write.RowInput;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.command.Truncate;
import dev.flinkdelta.table.internal.dml.ChangeSink;
import dev.flinkdelta.table.internal.flink.AddedJars;
import dev.flinkdelta.table.internal.flink.Materializers;
import dev.flinkdelta.table.internal.session.Session;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.StagedTable;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsDeletePushDown;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging.StagingPurpose;
import org.apache.flink.table.connector.sink.abilities.SupportsTruncate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** INSERT INTO, INSERT OVERWRITE, and the atomic forms of CREATE and REPLACE TABLE AS. */
public final class DeltaTableSink
    implements DynamicTableSink,
        SupportsPartitioning,
        SupportsOverwrite,
        SupportsStaging,
        SupportsTruncate,
        SupportsDeletePushDown,
        SupportsRowLevelDelete,
        SupportsRowLevelUpdate {
  private final TableSpec spec;
  private final Session session;
  private Map<String, String> staticPartition = Map.of();
  private boolean overwrite;
  private @Nullable StagingPurpose staging;
  private ChangeSink changes;
  private Supplier<TableRef> target;

  /** The properties of the table, once they have been read. */
  private @Nullable Map<String, String> stored;

  public DeltaTableSink(TableSpec spec, Session session) {
    this.spec = spec;
    this.session = session;
    this.changes = new ChangeSink(spec);
    this.target = spec::table;
  }

  /**
   * Takes the table from a catalog that creates it only once the planner has accepted the query.
   */
  public void createWhenPlanned(Supplier<TableRef> creation) {
    target = creation;
    stored = Map.of();
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    if (spec.primaryKey().isEmpty()) {
      return ChangelogMode.insertOnly();
    }
    if (requested.contains(RowKind.UPDATE_BEFORE) && merging().needsOldRows()) {
      return requested;
    }
    // An update replaces its key's row, so the old row need not travel.
    ChangelogMode.Builder mode = ChangelogMode.newBuilder();
    requested.getContainedKinds().stream()
        .filter(kind -> kind != RowKind.UPDATE_BEFORE)
        .forEach(mode::addContainedKind);
    return mode.build();
  }

  /** Returns the table's merge settings, which a declaration need not repeat. */
  private MergeSettings merging() {
    if (stored == null) {
      stored =
          spec.table()
              .log()
              .latestIfExists()
              .map(table -> table.metadata().configuration())
              .orElse(Map.of());
    }
    Map<String, String> properties = new HashMap<>(stored);
    properties.putAll(spec.properties());
    try {
      return MergeSettings.of(properties);
    } catch (DeltaException e) {
      throw new DeltaException("Cannot write to " + spec + ". " + e.getMessage());
    }
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    if (changes.isInUse()) {
      return changes.getSinkRuntimeProvider(context);
    }
    Configuration options = Configuration.fromMap(spec.options());
    WriteMode mode = mode(options);
    SinkSpec sink = new SinkSpec(target.get(), options, spec.definition(), mode, spec.zone());
    SinkTopology<RowData> topology =
        RestoreAwareSink.ifNeeded(sink, new RowInput(spec.physicalType(), omittedColumns(context)));
    Integer parallelism = options.get(DeltaOptions.SINK_PARALLELISM);
    if (context.isBounded() || spec.primaryKey().isEmpty()) {
      return SinkV2Provider.of(topology, parallelism);
    }
    MergeSettings merging = merging();
    Materializers.Need need =
        merging.merges() || merging.ignoresDeletes().orElse(false)
            ? Materializers.Need.NO_MATERIALIZER
            : options.contains(DeltaOptions.SINK_ORDERING_COLUMN) || !merging.sequence().isEmpty()
                ? Materializers.Need.ORDERED_ROWS
                : Materializers.Need.LATEST_ROWS;
    return new UpsertProvider(topology, spec.table().root().name(), need, parallelism);
  }

  private WriteMode mode(Configuration options) {
    if (staging != null) {
      return WriteMode.of(
          switch (staging) {
            case CREATE_TABLE_AS -> WriteMode.Kind.CREATE;
            case CREATE_TABLE_AS_IF_NOT_EXISTS -> WriteMode.Kind.CREATE_IF_ABSENT;
            case REPLACE_TABLE_AS -> WriteMode.Kind.REPLACE;
            case CREATE_OR_REPLACE_TABLE_AS -> WriteMode.Kind.CREATE_OR_REPLACE;
          });
    }
    if (!overwrite) {
      return WriteModes.append(spec.table(), options);
    }
    Configuration chosen = new Configuration(options);
    // As in Spark, the options of a table or a statement beat the session's.
    if (!options.contains(DeltaOptions.PARTITION_OVERWRITE_MODE)
        && WriteModes.forOverwritesOnly(options).isEmpty()) {
      chosen.set(DeltaOptions.PARTITION_OVERWRITE_MODE, session.partitionOverwriteMode());
    }
    return WriteModes.overwrite(
        spec.table(),
        chosen,
        partitionValues(),
        session.queryStart().orElseGet(Instant::now).atZone(spec.zone()));
  }

  /** Returns the PARTITION clause as the log spells values. */
  private Map<String, String> partitionValues() {
    StructType columns = FlinkTypes.toDelta(spec.physicalType());
    Map<String, String> values = new HashMap<>();
    staticPartition.forEach(
        (name, text) -> {
          DataType type = columns.find(name).map(StructField::type).orElseThrow();
          try {
            Object value = PartitionValues.parse(type, text, spec.zone());
            values.put(name, Objects.requireNonNullElse(PartitionValues.format(type, value), ""));
          } catch (DeltaException e) {
            throw new DeltaException("Cannot overwrite " + spec + ": " + e.getMessage());
          }
        });
    return values;
  }

  // getTargetColumns is deprecated, but Flink 2.0 lacks SupportsTargetColumnWriting.
  @SuppressWarnings("deprecation")
  private Set<String> omittedColumns(Context context) {
    int[][] listed = context.getTargetColumns().orElse(new int[0][]);
    Set<String> omitted = new HashSet<>();
    if (listed.length > 0) {
      omitted.addAll(spec.physicalType().getFieldNames());
      omitted.removeAll(staticPartition.keySet());
      List<String> declared = spec.schema().getColumnNames();
      for (int[] path : listed) {
        omitted.remove(declared.get(path[0]));
      }
    }
    return omitted;
  }

  @Override
  public void applyStaticPartition(Map<String, String> partition) {
    staticPartition = new HashMap<>(partition);
  }

  @Override
  public void applyOverwrite(boolean replace) {
    overwrite = replace;
  }

  @Override
  public StagedTable applyStaging(StagingContext context) {
    AddedJars.checkStaging(spec);
    return stage(context.getStagingPurpose());
  }

  /** Stages the table without Flink's hook in the job, so this works wherever the jar lies. */
  public StagedTable stage(StagingPurpose purpose) {
    staging = purpose;
    stored = Map.of();
    return spec.beforeStaging().apply(staging);
  }

  @Override
  public void executeTruncation() {
    Truncate.run(spec.table());
  }

  @Override
  public boolean applyDeleteFilters(List<ResolvedExpression> filters) {
    return changes.applyDeleteFilters(filters);
  }

  @Override
  public Optional<Long> executeDeletion() {
    return changes.executeDeletion();
  }

  @Override
  public RowLevelDeleteInfo applyRowLevelDelete(@Nullable RowLevelModificationScanContext context) {
    return changes.applyRowLevelDelete(context);
  }

  @Override
  public RowLevelUpdateInfo applyRowLevelUpdate(
      List<Column> updated, @Nullable RowLevelModificationScanContext context) {
    return changes.applyRowLevelUpdate(updated, context);
  }

  @Override
  public DynamicTableSink copy() {
    DeltaTableSink copy = new DeltaTableSink(spec, session);
    copy.staticPartition = staticPartition;
    copy.overwrite = overwrite;
    copy.staging = staging;
    copy.target = target;
    copy.stored = stored;
    copy.changes = changes.copy();
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "Delta(" + spec + ")";
  }
}
