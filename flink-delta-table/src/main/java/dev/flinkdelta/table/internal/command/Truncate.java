package dev.flinkdelta.table.internal.command;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.txn.Transaction;
import java.util.List;
import java.util.Map;

/** Removes every row in one commit. The files stay, for time travel, until VACUUM. */
public final class Truncate {
  private Truncate() {}

  public static void run(TableRef table) {
    removeAll(table.log().latest()).operation("TRUNCATE", Map.of()).commit();
  }

  /** Starts a transaction that empties the table, and conflicts with any other change of rows. */
  public static Transaction removeAll(Snapshot snapshot) {
    long now = System.currentTimeMillis();
    List<AddFile> files = snapshot.files().toList();
    return Transaction.on(snapshot)
        .reads(Predicate.TRUE)
        .readsFiles(files)
        .marks((tip, actions) -> Watermarks.of(tip).withdrawn(now))
        .add(files.stream().map(file -> file.remove(now, true)).toList())
        .metrics(
            Map.of(
                "numRemovedFiles",
                (long) files.size(),
                "executionTimeMs",
                System.currentTimeMillis() - now));
  }
}
