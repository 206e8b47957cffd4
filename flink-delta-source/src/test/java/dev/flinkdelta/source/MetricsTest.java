package dev.flinkdelta.source;

import static dev.flinkdelta.format.testing.ModelTable.ids;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.testing.ModelTable;
import dev.flinkdelta.source.internal.ScanSource;
import dev.flinkdelta.source.internal.plan.LogAccess;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Has a cluster of its own, because a metric reporter is part of a cluster's settings. */
class MetricsTest {
  private static final InMemoryReporter REPORTER = InMemoryReporter.create();
  private static MiniCluster cluster;

  @BeforeAll
  static void startCluster() throws Exception {
    Configuration config = REPORTER.addToConfiguration(new Configuration());
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setCommonBindAddress("localhost")
                .withRandomPorts()
                .setNumSlotsPerTaskManager(3)
                .build());
    cluster.start();
  }

  @AfterAll
  static void stopCluster() throws Exception {
    cluster.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"maxFilesPerTrigger", "maxBytesPerTrigger"})
  void rateLimitedStreamShowsHowFarBehindItIs(String limit, @TempDir Path dir) throws Exception {
    ModelTable table = ModelTable.create(dir);
    for (int file = 0; file < 5; file++) {
      table.append(ids(10 * file, 10 * file + 10));
    }
    List<AddFile> files = table.files();
    long twoFiles = limit.contains("Files") ? 2 : files.get(0).size() + 1;
    DeltaSource source =
        DeltaSource.forContinuousRowData(table.path())
            .startingVersion(1)
            .updateCheckIntervalMillis(3_600_000)
            .option(limit, String.valueOf(twoFiles))
            .build();
    StreamExecutionEnvironment env = new TestStreamEnvironment(cluster, 1);
    Run run = new Run(env.fromSource(source, WatermarkStrategy.noWatermarks(), "delta"));
    JobID job = run.jobId();

    run.until(() -> run.rows().size() >= 20 && metric(job, "pendingFiles") == 3);
    run.until(() -> metric(job, "pendingBytes") == 0);

    assertThat(run.rows()).isEqualTo(Run.inserts(ids(0, 20)));
    assertThat(metric(job, "versionsBehind")).isEqualTo(3);
    assertThat(metric(job, "lastReadVersion")).isEqualTo(2);
    assertThat(metric(job, "millisBehind")).isPositive();
    assertThat(metric(job, "unassignedSplits")).isEqualTo(3);
    assertThat(metric(job, "filesPlanned")).isEqualTo(5);
    assertThat(metric(job, "numRecordsIn")).isEqualTo(20);
    assertThat(metric(job, "numBytesIn")).isPositive();
  }

  @Test
  void filteredScanCountsWhatItSkips(@TempDir Path dir) throws Exception {
    ModelTable table = ModelTable.create(dir).withSmallRowGroups();
    table.append(ids(0, 10)).append(ids(10, 30_000));
    ReadOptions options = ReadOptions.ofBuilder(table.ref(), Map.of(), true, ZoneOffset.UTC);
    ScanSpec all = LogAccess.open(table.ref(), options).select(List.of());
    Predicate last = new Predicate.Compare(ColumnPath.of("id"), Predicate.Op.EQ, 29_999L);
    ScanSource source = new ScanSource(all.with(all.query().withFilter(last)));
    StreamExecutionEnvironment env = new TestStreamEnvironment(cluster, 1);
    Run run = new Run(env.fromSource(source, WatermarkStrategy.noWatermarks(), "delta"));

    run.until(
        () -> run.rows().contains("+I[29999, 0, p2]") && metric(run.jobId(), "filesSkipped") == 1);

    assertThat(metric(run.jobId(), "rowGroupsRead")).isEqualTo(1);
    assertThat(metric(run.jobId(), "rowGroupsSkipped")).isPositive();
  }

  private static long metric(JobID job, String name) {
    return REPORTER.getMetricsByGroup().entrySet().stream()
        .filter(group -> job.toString().equals(group.getKey().getAllVariables().get("<job_id>")))
        .filter(
            group ->
                group
                    .getKey()
                    .getAllVariables()
                    .getOrDefault("<operator_name>", "")
                    .startsWith("Source: delta"))
        .flatMap(group -> Stream.ofNullable(group.getValue().get(name)))
        .map(m -> m instanceof Gauge<?> gauge ? (Long) gauge.getValue() : ((Counter) m).getCount())
        .findFirst()
        .orElse(-1L);
  }
}
