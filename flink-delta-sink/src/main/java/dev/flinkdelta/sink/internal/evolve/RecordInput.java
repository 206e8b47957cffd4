package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.plan.JobKey;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.sink.internal.write.KeyShuffle;
import dev.flinkdelta.sink.internal.write.SinkInput;
import dev.flinkdelta.sink.internal.write.TableWriter;
import dev.flinkdelta.sink.internal.write.WriterContext;
import java.io.IOException;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.jspecify.annotations.Nullable;

/** Records that carry their own schema, which the table follows. */
public record RecordInput<T, P>(RecordFormat<T, P> format) implements SinkInput<T> {
  @Override
  public Prepared<T> prepare(SinkSpec spec, DataStream<T> records) {
    if (!spec.mode().appends()) {
      throw new DeltaException(
          "Cannot overwrite "
              + spec
              + ": JSON and Avro records can only be appended or upserted. Use forRowData.");
    }
    Snapshot latest = spec.table().log().latestIfExists().orElse(null);
    UpsertKey key = JobKey.of(spec, latest == null ? spec.definition() : latest.metadata());
    if (latest != null) {
      EvolvingWriter.check(spec, latest);
      if (key != null) {
        key.check(spec.table(), FlinkTypes.toFlink(latest.schema()), latest.metadata());
      }
    }
    return new Prepared<>(key == null ? records : KeyShuffle.apply(records, spec, this), null, key);
  }

  @Override
  public Metadata definition(SinkSpec spec, TableRef table, T first) {
    return new RecordTables<>(spec, table, format).definition(parse(format, first));
  }

  /** The types of the key decide its hash, so the first record creates the table here. */
  @Override
  public ToIntFunction<T> streamKeys(SinkSpec spec, TableRef table) {
    RecordTables<P> tables = new RecordTables<>(spec, table, format);
    return new ToIntFunction<>() {
      private @Nullable ToIntFunction<P> keys;

      @Override
      public int applyAsInt(T record) {
        P parsed = parse(format, record);
        if (keys == null) {
          DeltaLog log = table.log();
          RetryPolicy retries = DeltaOptions.retryPolicy(spec.options());
          Snapshot latest =
              log.latestIfExists()
                  .orElseGet(
                      () -> TableCreation.loadOrCreate(log, tables.definition(parsed), retries));
          keys = tables.streamKeys(latest.metadata());
        }
        return keys.applyAsInt(parsed);
      }
    };
  }

  @Override
  public TableWriter<T> open(WriterContext context, TableRef table) throws IOException {
    return new EvolvingWriter<>(context, table, format);
  }

  @Override
  public List<ConfigOption<?>> ownOptions() {
    return List.of(MirrorOptions.PRIMARY_KEY, MirrorOptions.PARTITION_BY);
  }

  @Override
  public String describe(T record) {
    return format.describe(record);
  }

  static <T, P> P parse(RecordFormat<T, P> format, @Nullable T record) {
    if (record == null) {
      throw new BadRowException("the record is null");
    }
    return format.parse(record);
  }
}
