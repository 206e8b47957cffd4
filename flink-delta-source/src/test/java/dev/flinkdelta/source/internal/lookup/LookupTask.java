package dev.flinkdelta.source.internal.lookup;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.internal.types.FlinkValues;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** One task of a lookup join, without a job. */
final class LookupTask implements AutoCloseable {
  private final LookupSpec spec;
  private final LocalTable table;
  private final Map<String, Gauge<?>> gauges = new HashMap<>();

  LookupTask(LookupSpec spec, KeyShare share, Duration wideShareKept) throws IOException {
    this.spec = spec;
    this.table = new LocalTable(spec, share, wideShareKept);
    table.load(
        new UnregisteredMetricsGroup() {
          @Override
          public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
            gauges.put(name, gauge);
            return gauge;
          }
        });
  }

  LookupTask(LookupSpec spec) throws IOException {
    this(spec, KeyShare.ALL, CurrentVersion.WIDE_SHARE_KEPT);
  }

  /** Plans a join that follows the table closely; the options are keys and values in turn. */
  static LookupSpec spec(ModelTable table, List<Integer> keys, String... options) {
    Map<String, String> given = new HashMap<>(Map.of("updateCheckIntervalMillis", "1"));
    for (int i = 0; i < options.length; i += 2) {
      given.put(options[i], options[i + 1]);
    }
    ReadOptions read = ReadOptions.ofSql(table.ref(), given, true, ZoneOffset.UTC);
    return new LookupSpec(LogAccess.open(table.ref(), read).select(List.of()), keys, false);
  }

  /** Returns the rows with a key, which is given in core values, as they are. */
  List<List<Object>> lookup(Object... key) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    RowKey encoded = new RowKey();
    if (table.encode(probe(key), encoded)) {
      try (KeyRows matches = table.find(encoded)) {
        while (!matches.isClosed()) {
          matches.next().forEach(row -> rows.add(ModelTable.values(row, spec.scan().rowType())));
        }
      }
    }
    return rows;
  }

  RowData probe(Object... key) {
    RowType type = spec.scan().rowType();
    return GenericRowData.of(
        IntStream.range(0, key.length)
            .mapToObj(i -> FlinkValues.toFlink(key[i], type.getTypeAt(spec.keyFields().get(i))))
            .toArray());
  }

  long gauge(String name) {
    return ((Number) gauges.get(name).getValue()).longValue();
  }

  /** Waits until a gauge passes a test. */
  void await(String gauge, LongPredicate test) throws InterruptedException {
    for (long end = System.nanoTime() + 60_000_000_000L; !test.test(gauge(gauge)); ) {
      assertThat(System.nanoTime() - end).as("%s stays %d", gauge, gauge(gauge)).isNegative();
      Thread.sleep(2);
    }
  }

  void catchUpWith(ModelTable source) throws InterruptedException {
    await("cachedVersion", version -> version == source.snapshot().version());
  }

  @Override
  public void close() {
    table.close();
  }
}
