package dev.flinkdelta.sink.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.ExpiryMark;
import dev.flinkdelta.core.internal.progress.PartitionMark;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.internal.txn.RetryPolicy;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.partition.PartitionExpiry;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.GatherState;
import dev.flinkdelta.sink.internal.state.Progress;
import dev.flinkdelta.sink.internal.state.StreamPosition;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.time.TimePlan;
import dev.flinkdelta.sink.partition.PartitionListener;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Watermarks and done partitions, with the test in the place of Flink's checkpoints. */
public class ProgressStoriesTest {
  private static final String OPTION = "sink.partition-commit.";
  private static final Map<String, String> DAILY =
      Map.of("trigger", "partition-time", "delay", "1 d");
  private static final String FIRST = "2024-01-01";
  private static final String SECOND = "2024-01-02";

  @TempDir Path folder;
  private Table table;
  private Path signals;
  private final List<Writer> writers = new ArrayList<>();

  /**
   * Notes each signal with the files that the partition then has. It fails while its folder is
   * missing.
   */
  public static final class Listener implements PartitionListener {
    private final Path file;

    public Listener(String file) {
      this.file = Path.of(file);
    }

    @Override
    public void partitionDone(String table, Map<String, String> partition, long version)
        throws IOException {
      long files =
          new Table(table)
              .log().snapshotAt(version).files().toList().stream()
                  .filter(add -> add.partitionValues().equals(partition))
                  .count();
      Files.writeString(
          file,
          partition.get("part") + " " + files + "\n",
          StandardOpenOption.CREATE,
          StandardOpenOption.APPEND);
    }
  }

  @BeforeEach
  void createTable() throws IOException {
    table =
        Table.in(folder)
            .create(
                FlinkTypes.toDelta(Events.TYPE),
                List.of("part"),
                Map.of("delta.checkpointInterval", "1000"));
    signals = Files.createDirectory(folder.resolve("out")).resolve("signals");
  }

  @AfterEach
  void stopWriters() {
    writers.forEach(writer -> writer.committer.close());
  }

  @Test
  void aDayIsSignalledOnceItIsCompleteAndAgainAfterLateRows() throws IOException {
    Writer writer = new Writer(DAILY);
    writer.write(FIRST).checkpoint("01T23:00");
    writer.write(FIRST).write(SECOND).write("unknown").checkpoint("01T23:59");
    assertThat(signals()).isEmpty();
    assertThat(marker(FIRST)).doesNotExist();

    writer.checkpoint("02T00:01").checkpoint("02T00:01");
    assertThat(signals()).containsExactly(FIRST + " 2");
    assertThat(marker(FIRST)).isEmptyFile();
    assertThat(done()).containsExactly("part=" + FIRST);

    writer.write(SECOND).checkpoint("02T01:00").write(FIRST).checkpoint("02T02:00");
    assertThat(signals()).containsExactly(FIRST + " 2", FIRST + " 3");
    assertThat(marker(SECOND)).doesNotExist();
  }

  @Test
  void aSignalThatWasCutOffIsSentByTheNextJobEvenWithoutState() throws IOException {
    Files.delete(signals.getParent());
    new Writer(DAILY).write(FIRST).write(SECOND).checkpoint("02T00:01");
    assertThat(done()).containsExactly("part=" + FIRST);
    Files.createDirectory(signals.getParent());

    Writer next = new Writer(DAILY).checkpoint(Progress.NONE);
    assertThat(signals()).containsExactly(FIRST + " 1");

    next.write(SECOND).checkpoint("02T05:00");
    new Writer(DAILY).checkpoint(Progress.NONE);
    assertThat(signals()).containsExactly(FIRST + " 1");
  }

  @Test
  void aSignalThatFailsAtTheEndFailsTheJobAndItsRetryAddsNoRows() throws IOException {
    Files.delete(signals.getParent());
    Writer batch = new Writer(DAILY).write(FIRST);
    assertThatThrownBy(batch::end)
        .hasMessageContainingAll(FIRST, table.path(), "rows are committed");
    Files.createDirectory(signals.getParent());

    new Writer(DAILY).committer.commit(batch.last);

    assertThat(signals()).containsExactly(FIRST + " 1");
    assertThat(table.files()).hasSize(1);
  }

  @Test
  void aDayWaitsForTheSlowestWriter() throws IOException {
    Writer slow = new Writer(DAILY).write(FIRST).checkpoint("01T10:00");
    new Writer(DAILY).write(FIRST).checkpoint("03T00:00");
    assertThat(signals()).isEmpty();

    slow.write(FIRST).checkpoint("02T00:01");

    assertThat(signals()).containsExactly(FIRST + " 3");
    assertThat(slow.gauges.get("tableWatermark").getValue())
        .isEqualTo(Instant.parse("2024-01-02T00:01:00Z").toEpochMilli());
  }

  @Test
  void aBackfillFinishesOldDaysButNotTheOneThatAStreamIsWriting() throws IOException {
    Writer stream = new Writer(DAILY).checkpoint("02T10:00");

    new Writer(DAILY).write(FIRST).write(SECOND).end();
    assertThat(signals()).containsExactly(FIRST + " 1");
    assertThat(Watermarks.of(table.latest()).completeUntil()).isEqualTo("2024-01-02T10:00:00Z");

    stream.checkpoint("03T00:01");
    assertThat(signals()).containsExactly(FIRST + " 1", SECOND + " 1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"backfill", "stream"})
  void norDoesItWhileThatStreamIsSilentPastItsTimeout(String writerId) throws IOException {
    long watermark = Instant.parse("2024-01-02T02:40:00Z").toEpochMilli();
    Transaction.on(table.latest())
        .add(new WriterWatermark("stream", watermark, 1, 2).actions())
        .commit();
    Writer backfill = new Writer(DAILY);
    backfill.spec.options().set(TimeOptions.WATERMARK_WRITER, writerId);

    backfill.write(FIRST).write(SECOND).end();

    assertThat(signals()).containsExactly(FIRST + " 1");
  }

  @Test
  void byProcessingTimeAPartitionWaitsOutItsDelayOrItsOwnJobsEnd() throws IOException {
    Writer patient = new Writer(Map.of("delay", "1 h")).write("a").checkpoint(Progress.NONE);
    new Writer(Map.of("delay", "1 h")).write("b").end();
    patient.checkpoint(Progress.NONE);
    assertThat(signals()).containsExactly("b 1");

    Writer hasty = new Writer(Map.of("delay", "1 ms"));
    while (signals().size() < 2) {
      hasty.checkpoint(Progress.NONE);
    }
    assertThat(signals()).containsExactly("b 1", "a 1");
  }

  @Test
  void commitsWithoutRowsMakeNoSavepointLookLikeARewind() throws IOException {
    Writer writer = new Writer(DAILY).write(FIRST).checkpoint("01T10:00");
    GatherState savepoint = writer.gather.state();
    writer.checkpoint("02T10:00");
    assertThat(table.version()).isEqualTo(2);

    Gather restored = new Gather(writer.spec, savepoint);
    restored.checkPositions();

    assertThat(restored.state().positions())
        .extracting(StreamPosition::version)
        .containsExactly(1L);
  }

  @Test
  void aWatermarkNeverReachesATableThatReplacedTheStreams() throws IOException {
    Writer writer = new Writer(DAILY).write(FIRST).checkpoint("01T10:00");
    table.drop();
    table.create(FlinkTypes.toDelta(Events.TYPE), List.of("part"), Map.of());

    writer.checkpoint("02T10:00");

    assertThat(table.version()).isZero();
  }

  @Test
  void expiryFollowsTheCommitsThatCameFirst() throws IOException {
    Writer writer = new Writer(DAILY).write(FIRST).write("unknown").checkpoint("01T10:00");
    Snapshot stale = table.latest();
    writer.write(FIRST).write(SECOND).checkpoint("01T11:00");
    PartitionExpiry expiry =
        new PartitionExpiry(
            stale.metadata(),
            new Configuration(),
            Duration.ofDays(7),
            Instant.parse("2024-01-08T12:00:00Z"),
            ZoneOffset.UTC);

    assertThat(expiry.run(stale, RetryPolicy.DEFAULT).get(Map.of("part", FIRST))).hasSize(2);
    assertThat(expiry.run(stale, RetryPolicy.DEFAULT)).isEmpty();
    assertThat(table.version()).isEqualTo(3);
    assertThat(ExpiryMark.isIn(table.log().snapshotAt(2))).isFalse();
    assertThat(ExpiryMark.isIn(table.latest())).isTrue();

    writer.write(SECOND).checkpoint("01T12:00");
    assertThat(table.files())
        .extracting(file -> file.partitionValues().get("part"))
        .containsExactlyInAnyOrder("unknown", SECOND, SECOND);
  }

  private List<String> signals() throws IOException {
    return Files.exists(signals) ? Files.readAllLines(signals) : List.of();
  }

  private Path marker(String day) {
    return Path.of(table.path(), "part=" + day, "_SUCCESS");
  }

  private Stream<String> done() {
    return PartitionMark.allOf(table.latest()).values().stream()
        .filter(PartitionMark::isDone)
        .map(PartitionMark::key);
  }

  /** A job that starts without state. */
  private final class Writer extends UnregisteredMetricsGroup {
    final Map<String, Gauge<?>> gauges = new HashMap<>();
    final SinkSpec spec;
    final Gather gather;
    final DeltaCommitter committer;
    Committable last;
    private long checkpointId;

    Writer(Map<String, String> options) {
      Configuration config = new Configuration();
      options.forEach((key, value) -> config.setString(OPTION + key, value));
      config.setString(OPTION + "policy.kind", "success-file, custom");
      config.setString(OPTION + "policy.class", Listener.class.getName());
      config.setString(OPTION + "policy.class.parameters", signals.toString());
      Snapshot latest = table.latest();
      spec =
          new SinkSpec(latest.table(), config, latest.metadata(), WriteMode.APPEND, ZoneOffset.UTC);
      gather = new Gather(spec, new GatherState(Gather.newAppId(), List.of(), List.of(), false));
      committer = new DeltaCommitter(spec, TimePlan.NONE, "job", 0, this);
      writers.add(this);
    }

    @Override
    public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
      gauges.put(name, gauge);
      return gauge;
    }

    Writer write(String partition) {
      AddFile file =
          AddFile.of(UUID.randomUUID() + ".parquet", Map.of("part", partition), 0, 0, null);
      gather.add(
          new WriteResult(
              spec.table().root(), WriteBasis.appendTo(table.latest()), List.of(file), List.of()));
      return this;
    }

    /** Takes the watermark as a day of January 2024 and a time. */
    Writer checkpoint(String watermark) throws IOException {
      long millis = Instant.parse("2024-01-" + watermark + ":00Z").toEpochMilli();
      return checkpoint(new Progress(millis, false, false));
    }

    Writer checkpoint(Progress progress) throws IOException {
      checkpointId++;
      for (Committable committable :
          gather.withProgress(
              gather.checkpoint(checkpointId, progress.ended()), checkpointId, progress)) {
        last = committable;
        committer.commit(committable);
      }
      return this;
    }

    void end() throws IOException {
      checkpoint(new Progress(Progress.NONE.watermark(), false, true));
    }
  }
}
