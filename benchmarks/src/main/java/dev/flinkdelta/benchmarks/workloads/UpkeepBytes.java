package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.LogUpkeep;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * What checkpoints and compacted files cost a stream that commits to a large table. No data file
 * exists.
 */
record UpkeepBytes(String name, long filesAtScaleOne) implements Workload {
  static final UpkeepBytes SMALL = new UpkeepBytes("upkeep-100k", 100_000);
  static final UpkeepBytes LARGE = new UpkeepBytes("upkeep-1m", 1_000_000);

  private static final String V2 = "delta-v2";
  private static final String EVERY_TENTH = "delta-interval-10";
  private static final int FILES_PER_COMMIT = 10;
  private static final int COMMITS_PER_REMOVE = 100;
  private static final int LOADING_COMMITS = 100;

  @Override
  public String description() {
    return "Commits of 10 files to a table of %,d, from one checkpoint to a later one. Each hundredth removes an old file."
        .formatted(filesAtScaleOne);
  }

  @Override
  public List<String> contenders() {
    return List.of(US, V2, EVERY_TENTH);
  }

  @Override
  public int heapMegabytes() {
    return 512;
  }

  @Override
  public double warmUpScale() {
    return 0.02;
  }

  @Override
  public void run(Trial trial) throws Exception {
    long loaded = Math.max(1, trial.scaled(filesAtScaleOne) / LOADING_COMMITS) * LOADING_COMMITS;
    Path folder = trial.folder().resolve("table");
    Upsert.copy(
        trial.fixture(
            "upkeep-" + loaded + "-" + trial.contender(),
            target -> load(target, loaded, trial.contender())),
        folder);
    Predicate<String> isCommit = name -> name.matches("\\d+\\.json");
    long commitBytes = Lake.bytes(folder, isCommit);
    long upkeepBytes = Lake.bytes(folder, isCommit.negate());

    DeltaLog log = TableRef.of(folder.toString()).log();
    LogUpkeep upkeep = LogUpkeep.inline();
    Snapshot tip = log.latest();
    long atLeast =
        trial.contender().equals(EVERY_TENTH) || trial.isWarmUp() ? 10 : 3 * COMMITS_PER_REMOVE;
    long commits = 0;
    long start = System.nanoTime();
    while (commits < atLeast || !hasCheckpoint(log, tip.version())) {
      Transaction commit =
          Transaction.on(tip).add(files(loaded + commits * FILES_PER_COMMIT, FILES_PER_COMMIT));
      if (++commits % COMMITS_PER_REMOVE == 0) {
        commit.add(
            Plan.file(commits / COMMITS_PER_REMOVE * 7919 % loaded)
                .remove(System.currentTimeMillis(), true));
      }
      tip = commit.upkeep(upkeep).commit().snapshot();
    }
    double millis = (System.nanoTime() - start) / 1e6;
    Trial.verify("the failures of upkeep", upkeep.failures(), 0L);
    trial.report(
        "upkeep B/commit",
        (double) (Lake.bytes(folder, isCommit.negate()) - upkeepBytes) / commits);
    trial.report(
        "commit B/commit", (double) (Lake.bytes(folder, isCommit) - commitBytes) / commits);
    trial.report("ms/commit", millis / commits);
    long furthest = tip.version() - 1;
    trial.report("opening before a checkpoint, ms", Trial.millis(() -> log.snapshotAt(furthest)));
    LongAdder live = new LongAdder();
    log.latest().files().drain(file -> live.increment());
    Trial.verify(
        "the files",
        live.sum(),
        loaded + commits * FILES_PER_COMMIT - commits / COMMITS_PER_REMOVE);
  }

  private static boolean hasCheckpoint(DeltaLog log, long version) {
    return Files.exists(
        Path.of(log.commitFile(version).path().replaceFirst("json$", "checkpoint.parquet")));
  }

  private static void load(Path folder, long files, String contender) throws IOException {
    DeltaLog log = TableRef.of(folder.toString()).log();
    Map<String, String> properties =
        switch (contender) {
          case V2 -> Map.of("delta.checkpointPolicy", "v2");
          case EVERY_TENTH -> Map.of("delta.checkpointInterval", "10");
          default -> Map.of();
        };
    Transaction.create(log, Metadata.create(Plan.SCHEMA, List.of("dt"), properties)).commit();
    long each = files / LOADING_COMMITS;
    for (long version = 1; version <= LOADING_COMMITS; version++) {
      try (OutputStream out = Files.newOutputStream(Path.of(log.commitFile(version).path()))) {
        ActionJson.lines(files((version - 1) * each, each)).writeTo(out);
      }
    }
    CheckpointWriter.write(log.latest());
  }

  private static List<Action> files(long first, long count) {
    return LongStream.range(first, first + count).<Action>mapToObj(Plan::file).toList();
  }
}
