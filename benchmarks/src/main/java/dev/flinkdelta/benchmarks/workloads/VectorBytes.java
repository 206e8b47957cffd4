package dev.flinkdelta.benchmarks.workloads;

import static dev.flinkdelta.benchmarks.data.Dataset.below;
import static dev.flinkdelta.benchmarks.data.Dataset.hash;

import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.data.GeneratedTable;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

/** What a stream of random upserts writes, when each checkpoint touches nearly every file. */
record VectorBytes(
    String name,
    String description,
    long size,
    long changeCount,
    long changesPerSecond,
    Duration checkpoints)
    implements Workload {
  static final VectorBytes LARGE =
      new VectorBytes(
          "vectors-large",
          "Bytes written by 6.7 M random upserts into 20 M rows, 125,000 a second at 1 s checkpoints, with and without compaction.",
          20_000_000,
          6_700_000,
          125_000,
          Duration.ofSeconds(1));
  static final VectorBytes LONG =
      new VectorBytes(
          "vectors-long",
          "Bytes written by 600,000 random upserts into 200,000 rows, 10,000 a second at 100 ms checkpoints, with and without compaction.",
          200_000,
          600_000,
          10_000,
          Duration.ofMillis(100));

  private static final String UNCOMPACTED = "delta-uncompacted";

  @Override
  public List<String> contenders() {
    return List.of(US, UNCOMPACTED);
  }

  @Override
  public double warmUpScale() {
    return 0.02;
  }

  @Override
  public void run(Trial trial) throws Exception {
    int rows = Math.toIntExact(trial.scaled(size));
    long changes = trial.scaled(changeCount);
    Path folder = trial.folder().resolve("table");
    Upsert.copy(
        trial.fixture(
            "vectors-" + rows,
            target -> write(Jobs.streaming(trial), target, "", new Events(), rows)),
        folder);
    Predicate<String> isVector = name -> name.startsWith("deletion_vector");
    Predicate<String> isData = name -> name.startsWith("part-");
    long vectors = Lake.bytes(folder, isVector);
    long data = Lake.bytes(folder, isData);
    long log = Lake.bytes(folder.resolve(DeltaLog.FOLDER), name -> true);
    long version = TableRef.of(folder.toString()).log().latest().version();

    Events.Keys keys = index -> below(hash(index ^ Long.MIN_VALUE), rows);
    String hint =
        " /*+ OPTIONS('delta.autoOptimize.autoCompact' = '%s') */"
            .formatted(trial.contender().equals(US));
    write(
        TableEnvironment.create(Jobs.streaming(trial, checkpoints)),
        folder,
        hint,
        new Events(new Paced(keys, changesPerSecond), rows),
        changes);

    // Nothing is vacuumed meanwhile, so all that was written is still there.
    trial.report("vectors MB", (Lake.bytes(folder, isVector) - vectors) / 1e6);
    trial.report("log MB", (Lake.bytes(folder.resolve(DeltaLog.FOLDER), name -> true) - log) / 1e6);
    trial.report("data MB", (Lake.bytes(folder, isData) - data) / 1e6);
    reportCommits(trial, TableRef.of(folder.toString()).log(), version);
    TableEnvironment batch = Jobs.batch();
    Events events = new Events();
    Row found =
        Jobs.aggregate(
            batch,
            events.checksums().subList(0, 3),
            Lake.DELTA.table(batch, folder, events.columns(), Lake.Shape.KEYED));
    Trial.verify("the count and sums", found, Upsert.expected(events, keys, rows, changes));
  }

  private static void reportCommits(Trial trial, DeltaLog log, long after) {
    long last = log.latest().version();
    long[] times =
        LongStream.rangeClosed(after + 1, last)
            .mapToObj(version -> log.commit(version).info())
            .filter(info -> !"OPTIMIZE".equals(info.operation()))
            .mapToLong(info -> info.json().path("timestamp").asLong())
            .toArray();
    trial.report("commits", (double) (last - after));
    trial.report(
        "longest wait, s",
        (double)
                IntStream.range(1, times.length)
                    .mapToLong(i -> times[i] - times[i - 1])
                    .max()
                    .orElse(0)
            / 1e3);
  }

  private static void write(
      TableEnvironment env, Path folder, String hint, Events events, long rows) throws Exception {
    Jobs.insert(
        env,
        Lake.DELTA.table(env, folder, events.columns(), Lake.Shape.KEYED) + hint,
        GeneratedTable.create(env, "input", events, rows));
  }

  /**
   * Holds the changes to a rate, so that the number of checkpoints does not depend on the machine.
   */
  private static final class Paced implements Events.Keys {
    private static final long serialVersionUID = 1L;
    private final Events.Keys keys;
    private final long perSecond;
    private long start;

    Paced(Events.Keys keys, long perSecond) {
      this.keys = keys;
      this.perSecond = perSecond;
    }

    @Override
    public long of(long index) {
      if (index == 0) {
        start = System.nanoTime();
      } else if (index % 100 == 0) {
        LockSupport.parkNanos(start + index * 1_000_000_000 / perSecond - System.nanoTime());
      }
      return keys.of(index);
    }
  }
}
