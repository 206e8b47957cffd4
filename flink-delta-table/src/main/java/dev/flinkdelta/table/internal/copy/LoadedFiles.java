package dev.flinkdelta.table.internal.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.sink.internal.commit.CommitAction;
import dev.flinkdelta.sink.internal.state.Committable;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Records the files of a COPY INTO in its commit, so that each is loaded once.
 *
 * <p>A file is a {@code txn} entry whose {@code appId} is a hash of its path and whose version is
 * its size. Every engine carries such entries into its checkpoints, and they need no table feature.
 * Of two commits that hold the same entry, the later one is tried again and finds the entry here.
 *
 * @param source the path after FROM, which is shown in the table's history
 */
record LoadedFiles(String source, List<SourceFile> files, boolean force)
    implements CommitAction, Serializable {
  private static final String PREFIX = "flink-copy-";

  /** An entry this young outlives any {@code delta.setTransactionRetentionDuration}. */
  private static final long NEVER_EXPIRES = Instant.parse("9999-01-01T00:00:00Z").toEpochMilli();

  /** Returns the size that a file had when the table loaded it. */
  static Optional<Long> loadedSize(Snapshot table, SourceFile file) {
    return table.transaction(appId(file)).map(SetTransaction::version);
  }

  @Override
  public void stage(Transaction transaction, Snapshot snapshot, Committable committable) {
    for (SourceFile file : files) {
      if (!force && loadedSize(snapshot, file).isPresent()) {
        throw new ConcurrentCommitException(
            "Cannot copy into %s: another statement has loaded %s meanwhile. Nothing was loaded. Run it again."
                .formatted(snapshot.table(), file.location()),
            snapshot.version());
      }
      transaction.add(new SetTransaction(appId(file), file.size(), NEVER_EXPIRES));
    }
    transaction
        .operation("COPY INTO", Map.of("source", source, "force", String.valueOf(force)))
        .metrics(Map.of("numSourceFiles", files.size()));
  }

  /** Without the scheme, because {@code s3} and {@code s3a} are two names of one store. */
  private static String appId(SourceFile file) {
    String path = file.location().authority() + file.location().path();
    return PREFIX + UUID.nameUUIDFromBytes(path.getBytes(UTF_8));
  }
}
