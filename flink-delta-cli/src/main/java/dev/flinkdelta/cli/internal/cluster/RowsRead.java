package dev.flinkdelta.cli.internal.cluster;

import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * Counts the rows that the sources of this process have emitted, to show progress. Flink makes the
 * instances, so the counts are static.
 */
public final class RowsRead implements MetricReporter, MetricReporterFactory {
  private static final Set<Counter> LIVE = ConcurrentHashMap.newKeySet();
  private static final AtomicLong FINISHED = new AtomicLong();

  public static long total() {
    return FINISHED.get() + LIVE.stream().mapToLong(Counter::getCount).sum();
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (metric instanceof Counter counter
        && name.equals("numRecordsOut")
        && group.getAllVariables().getOrDefault("<operator_name>", "").startsWith("Source:")) {
      LIVE.add(counter);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    if (metric instanceof Counter counter && LIVE.remove(counter)) {
      FINISHED.addAndGet(counter.getCount());
    }
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
