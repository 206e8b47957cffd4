package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.ConcurrentCommitException;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.LoadedFileMark;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.sink.internal.commit.CommitAction;
import dev.flinkdelta.sink.internal.state.Committable;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * Records the files of a COPY INTO in its commit, so that each is loaded once.
 *
 * <p>Of two commits that mark the same file, the later one is tried again and finds the mark here.
 *
 * @param source the path after FROM, which is shown in the table's history
 */
record LoadedFiles(String source, List<SourceFile> files, boolean force)
    implements CommitAction, Serializable {

  @Override
  public void stage(Transaction transaction, Snapshot snapshot, Committable committable) {
    for (SourceFile file : files) {
      if (!force && LoadedFileMark.loadedSize(snapshot, file.location()).isPresent()) {
        throw new ConcurrentCommitException(
            "Cannot copy into %s: another statement has loaded %s meanwhile. Nothing was loaded. Run it again."
                .formatted(snapshot.table(), file.location()),
            snapshot.version());
      }
      transaction.add(LoadedFileMark.of(file.location(), file.size()));
    }
    transaction
        .operation("COPY INTO", Map.of("source", source, "force", String.valueOf(force)))
        .metrics(Map.of("numSourceFiles", files.size()));
  }
}
