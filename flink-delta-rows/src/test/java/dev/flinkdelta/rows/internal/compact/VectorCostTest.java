package dev.flinkdelta.rows.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.CommitResult;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.core.testing.MemoryTempDir;
import dev.flinkdelta.rows.internal.commit.RowCommit;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.files.LiveFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** Counts the bytes that a trickle of deletes writes. No data file exists. */
class VectorCostTest {
  private static final int ROWS = 400_000;
  private static final int FILE_BYTES = 100_000;
  private static final int COMMITS = 100;
  private static final String BOUNDS = "\"minValues\":{\"id\":0},\"maxValues\":{\"id\":9}";

  @TempDir(factory = MemoryTempDir.class)
  Path dir;

  @Test
  void rewritingAFileInTimeCostsLessThanGoingOnWithItsVector() {
    Written without = trickle(dir.resolve("without"), false, FILE_BYTES, 300);
    Written with = trickle(dir.resolve("with"), true, FILE_BYTES, 300);
    assertThat(without.vectors).isGreaterThan(8L * FILE_BYTES);
    assertThat(with.vectors).isLessThan(with.rewrites + 2L * FILE_BYTES);
    assertThat(with.vectors + with.rewrites).isLessThan(without.vectors * 3 / 4);
  }

  @Test
  void aFileIsLeftAloneIfItsVectorWouldSoonBeAsLargeAgain() {
    int fileBytes = 3 * ROWS;
    Written written = trickle(dir, true, fileBytes, 2_000);

    assertThat(written.rewrites).isZero();
    assertThat(written.vectors).isBetween(3L * fileBytes, COMMITS * (ROWS / 8 + 8192L));
  }

  private record Written(long vectors, long rewrites) {}

  private static Written trickle(Path folder, boolean compacts, int fileBytes, int deletes) {
    Random random = new Random(1);
    Snapshot tip =
        Logs.commit(Logs.create(folder, "delta.enableDeletionVectors", "true"), file(0, fileBytes));
    LiveFiles files = new LiveFiles(tip.log(), file -> true);
    long vectors = 0;
    long rewrites = 0;
    for (int i = 1; i <= COMMITS; i++) {
      files.advanceTo(tip);
      LiveFile live = files.all().iterator().next();
      if (compacts
          && !Bins.withCostlyVectors(
                  List.of(), List.of(live.add()), file -> live.avoidableVectorBytes(), 128 << 20)
              .isEmpty()) {
        tip = Logs.commit(tip, live.add().remove(1, false), file(i, fileBytes));
        rewrites += fileBytes;
        continue;
      }
      LiveFile whole = LiveFile.of(tip.table(), tip.files().toList().get(0));
      RoaringBitmap rows = RoaringBitmap.bitmapOf(random.ints(deletes, 0, ROWS).toArray());
      CommitResult result =
          new RowCommit(tip.table())
              .commit(Transaction.on(tip), (base, delta) -> delta.delete(whole, rows));
      AddFile added = result.commit().all(AddFile.class).get(0);
      assertThat(added.stats()).contains(BOUNDS);
      assertThat(result.commit().all(RemoveFile.class))
          .extracting(RemoveFile::stats)
          .containsExactly("{\"numRecords\":" + ROWS + "}");
      vectors += added.deletionVector().sizeInBytes();
      tip = result.snapshot();
    }
    return new Written(vectors, rewrites);
  }

  private static AddFile file(int number, int bytes) {
    return AddFile.of(
        "f" + number, Map.of("p", "a"), bytes, 1, "{\"numRecords\":" + ROWS + "," + BOUNDS + "}");
  }
}
