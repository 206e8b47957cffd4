package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.IdentityValues;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.enforce.RowText;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.JobKey;
import dev.flinkdelta.sink.internal.plan.SchemaAgreement;
import dev.flinkdelta.sink.internal.plan.SinkPlan;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.sink.internal.plan.WritePlanner;
import dev.flinkdelta.sink.internal.shuffle.PartitionShuffle;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.upsert.KeyRouting;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Rows of one type.
 *
 * @param omitted the columns that an INSERT's column list leaves out, which Flink pads with NULL
 */
public record RowInput(RowType type, Set<String> omitted) implements SinkInput<RowData> {
  public RowInput(RowType type) {
    this(type, Set.of());
  }

  @Override
  public Prepared<RowData> prepare(SinkSpec spec, DataStream<RowData> rows) {
    Snapshot latest = spec.table().log().latestIfExists().orElse(null);
    WriteBasis basis = WritePlanner.plan(spec, spec.table(), latest, FlinkTypes.toDelta(type));
    Metadata metadata = basis.metadata();
    if (!SinkPlan.of(basis).writesNothing()) {
      UpsertKey key = JobKey.of(spec, metadata);
      enforcer(
          spec,
          spec.table(),
          basis,
          key == null
              ? IdentityValues.KEPT
              : IdentityValues.ofUpserts(spec.table(), key.columns()));
      if (key != null) {
        key.check(spec.table(), type, metadata);
        for (String column : key.ordering()) {
          if (key.orderMayBeNull() && omitted.stream().anyMatch(column::equalsIgnoreCase)) {
            throw new DeltaException(
                "Cannot write to %s: the INSERT leaves out `%s` of 'sequence.field', so each change would count as the oldest. Give it a value."
                    .formatted(spec, column));
          }
        }
        Duration ttl = spec.options().get(DeltaOptions.SINK_TOMBSTONE_TTL);
        return new Prepared<>(
            KeyRouting.route(rows, spec.table(), type, key, ttl),
            spec.mode().appends() ? null : basis,
            key);
      }
    }
    return new Prepared<>(
        spec.tuning(TableProperties.OPTIMIZE_WRITE, metadata)
            ? PartitionShuffle.apply(rows, type, metadata.partitionColumns())
            : rows,
        spec.mode().appends() ? null : basis);
  }

  @Override
  public TableWriter<RowData> open(WriterContext context, TableRef table) throws IOException {
    if (context.plan().writesNothing()) {
      return new Discarding();
    }
    WriteBasis basis = context.plan().overwrite();
    if (basis == null) {
      basis = appendBasis(context, table);
    }
    RowEnforcer enforcer = enforcer(context.spec(), table, basis, context.identities(table, basis));
    UpsertKey key = context.plan().key();
    if (key != null) {
      KeyedWriter writer = new KeyedWriter(context, table, basis, enforcer, this, key);
      return table.equals(context.spec().table()) ? writer.withMetrics() : writer;
    } else if (!PrimaryKeys.of(basis.metadata()).isEmpty()) {
      throw new DeltaException(
          "Cannot append to %s: it has a primary key, which this job was not planned for and could repeat. Submit a job with a sink for this table alone, which upserts."
              .formatted(table));
    }
    String condition = basis.mode().condition();
    return condition == null
        ? new AppendWriter(context, table, basis, enforcer)
        : new ReplaceWhereWriter(context, table, basis, enforcer, condition);
  }

  private WriteBasis appendBasis(WriterContext context, TableRef table) {
    SinkSpec spec = context.spec();
    StructType columns = FlinkTypes.toDelta(type);
    Snapshot latest = TableCreation.loadOrCreate(table.log(), spec.definition(), context.retries());
    WriteBasis basis = WritePlanner.plan(spec, table, latest, columns);
    if (basis.change() == WriteBasis.SchemaChange.NONE
        || latest.metadata().columnMappingMode() == ColumnMappingMode.NONE) {
      return basis;
    }
    // The writers must agree on the new columns, or each would draw its own physical names.
    return WriteBasis.appendTo(latest)
        .grownTo(
            SchemaAgreement.change(
                latest,
                context.plan().runId(),
                agreed -> WritePlanner.merge(spec, table, agreed, columns)));
  }

  private RowEnforcer enforcer(
      SinkSpec spec, TableRef table, WriteBasis basis, IdentityValues identities) {
    return new RowEnforcer(
        table, basis.metadata(), type, spec.zone(), omitted, spec.mode().condition(), identities);
  }

  @Override
  public ToIntFunction<RowData> streamKeys(SinkSpec spec, TableRef table) {
    return KeyShuffle.ofRows(table, type, KeyShuffle.keyOf(spec, table));
  }

  @Override
  public void nameState(Transformation<?> writer, SinkPlan plan) {
    if (plan.key() != null) {
      KeyRouting.nameState(plan.key(), writer);
    }
  }

  @Override
  public String describe(RowData row) {
    return RowText.of(row, type);
  }

  private static final class Discarding implements TableWriter<RowData> {
    @Override
    public void write(RowData row) {}

    @Override
    public void flush(boolean endOfInput, List<WriteResult> results) {}

    @Override
    public void close() {}
  }
}
