package dev.flinkdelta.benchmarks.workloads;

import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Lets a workload read the gauges of a job in this JVM. */
public final class Gauges implements MetricReporterFactory, MetricReporter {
  private static final Map<String, Gauge<?>> BY_NAME = new ConcurrentHashMap<>();

  /** What a cluster needs for this. */
  public static final Map<String, String> SETTINGS =
      Map.of("metrics.reporter.gauges.factory.class", Gauges.class.getName());

  /** Returns a gauge's value, from the latest job that had it. */
  static double read(String name) {
    Gauge<?> gauge = Objects.requireNonNull(BY_NAME.get(name), name);
    return ((Number) gauge.getValue()).doubleValue();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    if (metric instanceof Gauge<?> gauge) {
      BY_NAME.put(name, gauge);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
    // Kept, to be read after the job.
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {}
}
