package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.write.ScratchFiles;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import dev.flinkdelta.rows.internal.files.RowMove;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table's files, which the committer follows from commit to commit. They are followed from the
 * oldest version that any writer saw, so that {@link LookupCoverage} can tell which came later.
 */
final class FollowedFiles implements UpsertChange.TableFiles, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FollowedFiles.class);

  /** A file that had left the table by a version. */
  private record Departed(LiveFile file, long version) {}

  private final DeltaLog log;
  private final Map<String, Departed> departed = new HashMap<>();
  private final FollowedMoves moves;
  private @Nullable FileChannel statistics;
  private @Nullable LiveFiles files;
  private long knownSince;

  /** Later than {@link #knownSince} if that version was gone. The moves up to it are unknown. */
  private long firstLoaded;

  private long oldestSeen;

  FollowedFiles(DeltaLog log) {
    this.log = log;
    this.moves = new FollowedMoves(log.table());
  }

  /** Prepares for the commit of some batches. */
  void followFor(List<UpsertBatch> batches) throws IOException {
    if (statistics == null) {
      statistics = ScratchFiles.open(ProcessConfiguration.temporaryDirectory(), "stats");
    }
    oldestSeen =
        batches.stream()
            .mapToLong(batch -> batch.coverage().version())
            .filter(version -> version != LookupCoverage.NO_VERSION)
            .reduce(Long.MAX_VALUE, Math::min);
    departed.values().removeIf(file -> file.version() <= oldestSeen);
    // Should a later batch have seen less than these, the log is followed again for it.
    knownSince = Math.max(Math.max(knownSince, firstLoaded), moves.forgetUpTo(oldestSeen));
  }

  @Override
  public LiveFiles at(Snapshot tip) {
    long oldest = Math.min(oldestSeen, tip.version());
    LiveFiles.Listener listener =
        new LiveFiles.Listener() {
          @Override
          public void added(LiveFile file) {
            moves.returned(file);
          }

          @Override
          public void moved(List<RowMove> intoOneFile) {
            moves.add(intoOneFile);
          }

          @Override
          public void removed(LiveFile file) {
            departed.put(file.path(), new Departed(file, tip.version()));
          }
        };
    // After a long time without rows, the commits since our last may have been cleaned up.
    if (files == null || oldest < knownSince || !files.follow(tip, listener)) {
      files = load(oldest, tip);
      knownSince = oldest;
      moves.forgetUpTo(Long.MAX_VALUE);
      files.advanceTo(tip, listener);
    }
    return files;
  }

  /** Returns the files of a version. If it is gone, they are left for the next advance to load. */
  private LiveFiles load(long version, Snapshot tip) {
    LiveFiles loaded = new LiveFiles(log, file -> true, statistics);
    firstLoaded = version;
    try {
      loaded.advanceTo(version == tip.version() ? tip : log.snapshotAt(version));
    } catch (DeltaException e) {
      // After a passing failure of the store, writers would follow moves that we had skipped.
      if (e.getCause() != null
          && ExceptionUtils.findThrowable(e, NoSuchFileException.class).isEmpty()) {
        throw e;
      }
      LOG.warn("Version {} of {} is gone, so all files are searched.", version, log.table(), e);
      firstLoaded = tip.version();
    }
    return loaded;
  }

  @Override
  public @Nullable LiveFile departed(String path) {
    Departed gone = departed.get(path);
    return gone == null ? null : gone.file();
  }

  @Override
  public FollowedMoves moves() {
    return moves;
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(statistics);
  }
}
