package dev.flinkdelta.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
  private final InMemoryReporter reporter = InMemoryReporter.createWithRetainedMetrics();
  private JobID job;

  @Test
  void theWriterAndTheCommitterReportWhatTheyDid(@TempDir Path folder) throws Exception {
    Table plain =
        Table.in(folder)
            .create(
                FlinkTypes.toDelta(Events.TYPE),
                List.of("part"),
                Map.of("delta.constraints.c", "id < 90"));
    AtomicBoolean rival = new AtomicBoolean(true);
    String contested =
        FaultyStorage.at(
            Path.of(plain.path()),
            (call, file) -> {
              if (call == FaultyStorage.Call.PUT_IF_ABSENT && rival.getAndSet(false)) {
                plain.alter(metadata -> metadata.withDescription("won the race"));
              }
            });
    Table dead = new Table(folder.resolve("dead").toString());
    StreamExecutionEnvironment env = new StreamExecutionEnvironment().setParallelism(1);
    Events.rows(env.fromSequence(0, 99))
        .sinkTo(
            Events.sink(new Table(contested)).option("sink.dead-letter-path", dead.path()).build());
    try (MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(reporter.addToConfiguration(new Configuration()))
                .withRandomPorts()
                .setCommonBindAddress("localhost")
                .build())) {
      cluster.start();
      job = cluster.executeJobBlocking(env.getStreamGraph().getJobGraph()).getJobID();

      assertThat(metric("Writer", "numRecordsSend")).isEqualTo(90);
      assertThat(metric("Writer", "numRecordsSendErrors")).isEqualTo(10);
      assertThat(metric("Writer", "numFilesWritten")).isEqualTo(3 + 1);
      assertThat(metric("Writer", "numBytesSend"))
          .isEqualTo(
              plain.files().stream().mapToLong(AddFile::size).sum() + dead.files().get(0).size());
      assertThat(metric("Committer", "numCommits")).isEqualTo(2);
      assertThat(metric("Committer", "numCommitConflicts")).isOne();
      assertThat(metric("Committer", "lastCommittedVersion")).isEqualTo(plain.version());
      assertThat(metric("Committer", "lastCommitDurationMs")).isNotNegative();
      assertThat(metric("Committer", "lastCommitAgeMs")).isNotNegative();
    }
  }

  private long metric(String operator, String name) {
    var group = reporter.findOperatorMetricGroups(job, operator).get(0);
    Object metric = reporter.getMetricsByGroup(group).get(name);
    return metric instanceof Counter counter
        ? counter.getCount()
        : ((Number) ((Gauge<?>) metric).getValue()).longValue();
  }
}
