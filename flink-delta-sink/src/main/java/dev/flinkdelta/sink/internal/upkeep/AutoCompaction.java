package dev.flinkdelta.sink.internal.upkeep;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.rows.internal.compact.Bins;
import dev.flinkdelta.rows.internal.compact.CompactionCommit;
import dev.flinkdelta.rows.internal.compact.CubePlanner;
import dev.flinkdelta.rows.internal.compact.CubeWriter;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.rows.internal.compact.ZCube;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.rows.internal.files.QuietPause;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.flink.metrics.Counter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One worker's share of a table's compaction, which in a clustered table also clusters. Workers
 * need not talk, because a file's partition and key range decide whose it is.
 */
final class AutoCompaction {
  private static final Logger LOG = LoggerFactory.getLogger(AutoCompaction.class);

  /** One of several workers. */
  record Share(int worker, int workers) {
    boolean owns(AddFile file) {
      KeyRange range = KeyRange.of(file);
      // Neighbouring ranges are about equally wide, so this numbers them.
      int number =
          range == null ? 0 : range.first() / Math.max(1, range.last() - range.first() + 1);
      int partition = (file.partitionValues().hashCode() * 0x9E3779B9) >>> 8;
      return (partition + number) % workers == worker;
    }
  }

  record Counters(Counter commits, Counter bytesWritten) {}

  @FunctionalInterface
  private interface Rewriter {
    Rewrite rewrite(List<AddFile> bin) throws IOException;
  }

  private final DeltaLog log;
  private final SinkSpec spec;
  private final Share share;
  private final Counters counters;
  private final LiveFiles files;
  private final QuietPause pause = new QuietPause(System::nanoTime);
  private @Nullable Snapshot known;
  private long plannedVersion = -1;
  private volatile boolean skipped;
  private volatile boolean due;

  AutoCompaction(DeltaLog log, SinkSpec spec, Share share, Counters counters) {
    this.log = log;
    this.spec = spec;
    this.share = share;
    this.counters = counters;
    this.files = new LiveFiles(log, share::owns);
  }

  /** Asks for a run. Without this, the table costs no request. */
  void noteChange() {
    due = !skipped && pause.isOver();
  }

  boolean wantsToRun() {
    return due;
  }

  /** Compacts what is due now. */
  void run() throws IOException {
    if (!wantsToRun()) {
      return;
    }
    due = false;
    Snapshot snapshot = known == null ? log.latest() : log.advance(known);
    known = snapshot;
    if (!spec.tuning(TableProperties.AUTO_COMPACT, snapshot.metadata())) {
      pause.restLongest();
    } else if (!UpkeepKind.OPTIMIZE.isPermittedOn(log.table())) {
      skipped = true;
      if (share.worker() == 0) {
        LOG.warn("{}", UpkeepKind.OPTIMIZE.skippedOn(log.table()));
      }
    } else if (snapshot.version() > plannedVersion) {
      snapshot.checkWritable();
      compactDue(snapshot);
      plannedVersion = snapshot.version();
      pause.looked(true);
    } else {
      pause.looked(false);
    }
  }

  private void compactDue(Snapshot snapshot) throws IOException {
    files.advanceTo(snapshot);
    Metadata metadata = snapshot.metadata();
    List<AddFile> all = files.all().stream().map(LiveFile::add).toList();
    long target = spec.tuning(TableProperties.TARGET_FILE_SIZE, metadata);
    int minFiles = spec.options().get(DeltaOptions.SINK_COMPACTION_MIN_FILES);
    Predicate<AddFile> worn = file -> Bins.isWorn(file, vectorBytes(file), target);
    Rewriter copy = bin -> Rewrite.of(snapshot.table(), metadata, bin);
    List<List<AddFile>> bins;
    if (ClusterBy.columns(metadata).isEmpty()) {
      // Merging files that were once clustered, in any order, would undo their clustering.
      List<AddFile> plain = all.stream().filter(file -> file.clusteringProvider() == null).toList();
      bins =
          Bins.withCostlyVectors(
              Bins.due(plain, target, minFiles), plain, this::vectorBytes, target);
      compactInBatches(snapshot, bins, copy, target);
    } else {
      bins = CubePlanner.due(metadata, all, target, minFiles, worn);
      compactInBatches(
          snapshot, bins, new CubeWriter(snapshot.table(), metadata, target)::write, target);
    }
    compactInBatches(snapshot, CubePlanner.copies(all, bins, worn), copy, target);
  }

  private long vectorBytes(AddFile file) {
    return Objects.requireNonNull(files.get(files.pathOf(file))).avoidableVectorBytes();
  }

  /** Commits whenever about one full file has been written. */
  private void compactInBatches(
      Snapshot snapshot, List<List<AddFile>> bins, Rewriter rewriter, long target)
      throws IOException {
    List<List<AddFile>> batch = new ArrayList<>();
    long bytes = 0;
    for (List<AddFile> bin : bins) {
      batch.add(bin);
      bytes += bin.stream().mapToLong(AddFile::size).sum();
      if (bytes >= target) {
        compact(snapshot, batch, rewriter);
        batch.clear();
        bytes = 0;
      }
    }
    if (!batch.isEmpty()) {
      compact(snapshot, batch, rewriter);
    }
  }

  private void compact(Snapshot snapshot, List<List<AddFile>> bins, Rewriter rewriter)
      throws IOException {
    List<Rewrite> rewrites = new ArrayList<>();
    try {
      for (List<AddFile> bin : bins) {
        rewrites.add(rewriter.rewrite(bin));
      }
    } catch (IOException | RuntimeException e) {
      rewrites.forEach(rewrite -> rewrite.discard(snapshot.table()));
      throw e;
    }
    try {
      CompactionCommit.Result result =
          CompactionCommit.commit(
              snapshot,
              rewrites,
              Map.of(
                  "auto",
                  "true",
                  "predicate",
                  "[]",
                  "zOrderBy",
                  "[]",
                  "clusterBy",
                  new ZCube(snapshot.metadata()).columns()),
              Map.of());
      counters.commits().inc();
      counters.bytesWritten().inc(result.added().stream().mapToLong(AddFile::size).sum());
    } catch (ConcurrentCommitException e) {
      LOG.info("A compaction gave way to another writer: {}", e.getMessage());
    }
  }
}
