package dev.flinkdelta.sink;

import static dev.flinkdelta.sink.testing.Feed.range;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Real jobs whose tasks die. The faults are unchecked, so that no retry inside a commit hides them.
 */
@ExtendWith(TestCluster.class)
class FaultTest {
  private static final AtomicInteger ABORTED = new AtomicInteger();

  @TempDir Path folder;

  private enum Fault {
    IN_THE_WRITER,
    BEFORE_THE_COMMIT,
    AFTER_THE_COMMIT,
    /** Strikes where a committer that is being restored looks for its pending files. */
    DURING_RESTORE;

    boolean strikesAt(Call call, Location file) {
      boolean data = file.name().endsWith(".parquet") && !file.path().contains("_delta_log");
      return switch (this) {
        case IN_THE_WRITER -> call == Call.CREATE && data;
        case BEFORE_THE_COMMIT -> call == Call.PUT_IF_ABSENT && FaultyStorage.isCommit(file);
        case AFTER_THE_COMMIT -> call == Call.AFTER_PUT_IF_ABSENT && FaultyStorage.isCommit(file);
        case DURING_RESTORE -> call == Call.STAT && data;
      };
    }
  }

  private Table tableWith(Queue<Fault> faults) {
    new Table(folder.toString()).create(FlinkTypes.toDelta(Events.TYPE), List.of("part"), Map.of());
    return new Table(
        FaultyStorage.at(
            folder,
            (call, file) -> {
              synchronized (faults) {
                if (!faults.isEmpty() && faults.peek().strikesAt(call, file)) {
                  throw new IllegalStateException("Injected " + faults.remove());
                }
              }
            }));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void seededFailuresLoseAndDoubleNoRow(int seed) throws Exception {
    Random random = new Random(seed);
    List<List<Fault>> stories =
        new ArrayList<>(
            List.of(
                List.of(Fault.IN_THE_WRITER),
                List.of(Fault.AFTER_THE_COMMIT),
                List.of(Fault.BEFORE_THE_COMMIT, Fault.DURING_RESTORE),
                List.of(Fault.BEFORE_THE_COMMIT, Fault.AFTER_THE_COMMIT)));
    Collections.shuffle(stories, random);
    Queue<Fault> faults = new ConcurrentLinkedQueue<>();
    Table table = tableWith(faults);
    Table plain = new Table(folder.toString());
    Feed<Long> feed = Events.feed(0, 0);
    Job job =
        Events.start(
            Job.restarting(Job.streaming())
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(20))
                .set(CheckpointingOptions.ENABLE_UNALIGNED, seed % 2 == 0),
            feed,
            Events.sink(table));

    long next = 0;
    for (List<Fault> story : stories) {
      synchronized (faults) {
        faults.addAll(story);
      }
      feed.add(range(next, next += 1 + random.nextInt(500)));
      job.await(faults::isEmpty);
    }
    feed.add(range(next, next += 100)).end();
    job.finish();

    assertThat(plain.ids()).isEqualTo(range(0, next));
  }

  static Stream<Configuration> boundedModes() {
    return Stream.of(Job.batch(), new Configuration(), Job.streaming());
  }

  @ParameterizedTest
  @MethodSource("boundedModes")
  void aBoundedJobThatDiesAfterItsCommitSucceedsWithOneVersion(Configuration mode)
      throws Exception {
    for (boolean overwrite : new boolean[] {false, true}) {
      Queue<Fault> faults = new ConcurrentLinkedQueue<>(List.of(Fault.AFTER_THE_COMMIT));
      Table table = tableWith(faults);
      StreamExecutionEnvironment env = Job.env(Job.restarting(mode));
      var sink = overwrite ? Events.sink(table).overwrite() : Events.sink(table);
      Events.rows(env.fromSequence(0, 99)).sinkTo(sink.build());
      env.execute();

      assertThat(faults).isEmpty();
      assertThat(table.version()).isEqualTo(1);
      assertThat(table.ids()).isEqualTo(range(0, 100));
      table.drop();
    }
  }

  @Test
  void aWriterWhoseResultIsLateAndThenFailsLeavesEveryRowOnce() throws Exception {
    AtomicBoolean first = new AtomicBoolean(true);
    CompletableFuture<Void> otherWriterWrote = new CompletableFuture<>();
    Table table =
        new Table(
            FaultyStorage.at(
                folder,
                (call, file) -> {
                  if (call == Call.CREATE && first.getAndSet(false)) {
                    otherWriterWrote.join();
                    throw new IOException("late, and then lost");
                  } else if (call == Call.CREATE) {
                    otherWriterWrote.complete(null);
                  }
                }));
    Feed<Long> feed = Events.feed(0, 100);
    Job job = Events.start(Job.restarting(Job.streaming()), feed, Events.sink(table));
    job.checkpoint(feed);
    feed.add(range(100, 200)).end();
    job.finish();

    assertThat(first).isFalse();
    assertThat(table.ids()).isEqualTo(range(0, 200));
  }

  @Test
  void abortedUnalignedCheckpointsLeaveEveryRowOnce() throws Exception {
    Table table = Table.in(folder);
    Feed<Long> feed = Events.feed(0, 0);
    StreamExecutionEnvironment env =
        Job.env(
            Job.streaming()
                .set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(10))
                .set(CheckpointingOptions.ENABLE_UNALIGNED, true)
                .set(CheckpointingOptions.TOLERABLE_FAILURE_NUMBER, 1000));
    var sink =
        Events.sink(table).partitionBy("part").option("delta.autoOptimize.optimizeWrite", "true");
    Events.rows(feed.read(env).transform("abort", Types.LONG, new AbortsCheckpoints()))
        .sinkTo(sink.build());
    Job job = new Job(env);
    for (int step = 0; step < 10; step++) {
      int before = ABORTED.get();
      feed.add(range(step * 100L, step * 100L + 100));
      job.await(() -> ABORTED.get() > before);
    }
    feed.end();
    job.finish();

    assertThat(table.ids()).isEqualTo(range(0, 1000));
  }

  /** Fails every other checkpoint in its asynchronous part, which leaves the task running. */
  private static final class AbortsCheckpoints extends StreamMap<Long, Long> {
    private static final long serialVersionUID = 1L;

    AbortsCheckpoints() {
      super(id -> id);
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
        long id, long time, CheckpointOptions options, CheckpointStreamFactory streams)
        throws Exception {
      OperatorSnapshotFutures futures = super.snapshotState(id, time, options, streams);
      if (id % 2 == 0 && getRuntimeContext().getTaskInfo().getIndexOfThisSubtask() == 0) {
        futures.setOperatorStateRawFuture(
            new FutureTask<>(
                () -> {
                  ABORTED.incrementAndGet();
                  throw new IOException("Injected");
                }));
      }
      return futures;
    }
  }
}
