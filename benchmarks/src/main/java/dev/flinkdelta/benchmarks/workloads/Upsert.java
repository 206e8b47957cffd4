package dev.flinkdelta.benchmarks.workloads;

import static dev.flinkdelta.benchmarks.data.Dataset.below;
import static dev.flinkdelta.benchmarks.data.Dataset.hash;

import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.Meter;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;

/** A new streaming job that changes a table with a primary key, and a full scan afterwards. */
record Upsert(
    String name, String description, Events.Text text, boolean recent, List<String> contenders)
    implements Workload {
  private static final List<String> LAKES = Lake.names(Lake.DELTA, Lake.ICEBERG, Lake.PAIMON);
  private static final String TENFOLD = "delta-10x";

  static final Upsert TEXT =
      new Upsert(
          "upsert-text",
          "5 M changes of random hex ids to 10 M rows whose URLs never repeat.",
          Events.Text.UNIQUE,
          false,
          LAKES);
  static final Upsert RANDOM =
      new Upsert(
          "upsert-random",
          "5 M changes of uniformly random keys to 10 M rows.",
          Events.Text.REPEATING,
          false,
          LAKES);
  static final Upsert RECENT =
      new Upsert(
          "upsert-recent",
          "5 M changes to 10 M rows: half add a key, half change one of the newest 1%.",
          Events.Text.REPEATING,
          true,
          LAKES);
  static final Upsert GROWTH =
      new Upsert(
          "upsert-growth",
          "5 M changes of random keys to 10 M and to 100 M rows.",
          Events.Text.REPEATING,
          false,
          List.of(US, TENFOLD));

  /** Iceberg's scan holds every deleted key in the heap. */
  @Override
  public int heapMegabytes() {
    return isGrowth() ? 1024 : 4096;
  }

  private boolean isGrowth() {
    return contenders.contains(TENFOLD);
  }

  @Override
  public double warmUpScale() {
    return 0.1;
  }

  @Override
  public void run(Trial trial) throws Exception {
    Lake lake = Lake.of(trial.contender());
    int rows =
        Math.toIntExact(trial.scaled(trial.contender().equals(TENFOLD) ? 100_000_000 : 10_000_000));
    long changes = Jobs.CORES * trial.scaled(5_000_000 / Jobs.CORES);
    Events.Keys keys = keys(rows, changes);
    // Iceberg's metadata holds absolute paths, so the table is always made and used in one place.
    Path folder = trial.folder().resolve("table");
    Path loaded =
        trial.fixture(
            (isGrowth() ? "appended-" : "keyed-") + text + "-" + lake + "-" + rows,
            target -> {
              Lake.Shape shape = isGrowth() ? Lake.Shape.UPSERTABLE : Lake.Shape.KEYED;
              write(trial, lake, shape, folder, new Events(text), rows);
              Files.move(folder, target.resolve("table"));
            });
    copy(loaded.resolve("table"), folder);

    trial.measureRate(
        changes,
        () -> write(trial, lake, Lake.Shape.KEYED, folder, new Events(text, keys, rows), changes));

    if (lake == Lake.DELTA) {
      double rebuild = Gauges.read("indexRebuildMillis");
      double whole = 1e3 * changes / trial.figures().getOrDefault("rows/s", Double.NaN);
      trial.report("index rebuild, ms", rebuild);
      trial.report("the rest, ms", whole - rebuild);
    }
    Row[] found = new Row[1];
    TableEnvironment batch = Jobs.onEveryCore(Jobs.batch());
    Events events = new Events(text);
    String table = lake.table(batch, folder, events.columns(), Lake.Shape.KEYED);
    if (isGrowth()) {
      found[0] = Jobs.aggregate(batch, events.checksums().subList(0, 3), table);
    } else {
      Meter.awaitIdle();
      trial.report(
          "scan after, ms",
          Trial.millis(() -> found[0] = Jobs.aggregate(batch, events.checksums(), table)));
    }
    Trial.verify(
        "the count and sums",
        Row.project(found[0], new int[] {0, 1, 2}),
        expected(events, keys, rows, changes));
  }

  /** Each reader has keys of its own, so that the order of a key's changes is certain. */
  Events.Keys keys(int rows, long changes) {
    int readers = Jobs.CORES;
    long share = changes / readers;
    int own = rows / readers;
    boolean isRecent = recent;
    return index -> {
      long step = index % share;
      long random = hash(index ^ Long.MIN_VALUE);
      long key =
          isRecent
              ? own + step / 2 - (step % 2 == 0 ? 0 : below(random, own / 100))
              : below(random, own);
      return key * readers + index / share;
    };
  }

  private static void write(
      Trial trial, Lake lake, Lake.Shape shape, Path folder, Events events, long rows)
      throws Exception {
    TableEnvironment env = Jobs.onEveryCore(Jobs.streaming(trial));
    Jobs.insert(
        env, lake.table(env, folder, events.columns(), shape), Jobs.input(env, events, rows));
  }

  /** Replays the load and the changes backwards, so that the first event seen for a key wins. */
  static Row expected(Events events, Events.Keys keys, int rows, long changes) {
    BitSet seen = new BitSet();
    long ids = 0;
    long quantities = 0;
    for (long event = rows + changes - 1; event >= 0; event--) {
      int key = Math.toIntExact(event < rows ? event : keys.of(event - rows));
      if (!seen.get(key)) {
        seen.set(key);
        ids += events.checksumOfId(key);
        quantities += Events.quantity(event);
      }
    }
    return Row.of((long) seen.cardinality(), ids, quantities);
  }

  /** Copies a table. Its Parquet files never change, so links to them will do. */
  static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path source : tree.toList()) {
        Path target = to.resolve(from.relativize(source).toString());
        if (source.toString().endsWith(".parquet")) {
          Files.createLink(target, source);
        } else {
          Files.copy(source, target);
        }
      }
    }
  }
}
