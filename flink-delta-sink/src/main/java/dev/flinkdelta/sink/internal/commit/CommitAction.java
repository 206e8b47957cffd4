package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.sink.internal.state.Committable;
import java.io.IOException;

/**
 * Says what a committable changes in a table. The committer has proved that it has not landed, and
 * adds the identity, the schema change and the provenance itself.
 */
public interface CommitAction extends AutoCloseable {
  /**
   * Adds the file actions, the operation and its metrics to a transaction on a snapshot.
   *
   * <p>If the commit then ends in a {@code ConcurrentCommitException}, this is called again with
   * the newest snapshot.
   */
  void stage(Transaction transaction, Snapshot snapshot, Committable committable)
      throws IOException;

  /** Tells that what was staged last has landed. */
  default void landed(CommitResult result) {}

  @Override
  default void close() throws IOException {}
}
