package dev.flinkdelta.source.internal.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.source.internal.plan.SplitPlanner;
import dev.flinkdelta.source.internal.spec.Pace;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.Splits;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SplitDealerTest {
  private static final long MB = 1 << 20;
  private static final Cursor END = Cursor.atCommit(6);

  @Test
  void lastFilesGoOutInPartsThatShrink() {
    assertThat(dealt(false, 2, true, 128, 128))
        .containsExactly(64L, 48L, 16L, 32L, 24L, 18L, 16L, 16L, 22L);
  }

  @Test
  void aRemoteFileIsCutOnlyIntoLargeParts() {
    assertThat(dealt(true, 2, true, 128, 100)).containsExactly(64L, 64L, 100L);
  }

  @Test
  void filesStayWholeForOneReaderAndWhileMoreMayCome() {
    assertThat(dealt(false, 1, true, 128, 128)).containsExactly(128L, 128L);
    assertThat(dealt(false, 2, false, 128, 128)).containsExactly(128L, 128L);
  }

  /**
   * Returns the splits' megabytes, and checks that they cover each file, and that the cursor
   * follows.
   */
  private static List<Long> dealt(
      boolean remote, int readers, boolean allPlanned, long... megabytes) {
    List<FileSplit> files =
        IntStream.range(0, megabytes.length)
            .mapToObj(i -> file("part-" + i, megabytes[i] * MB))
            .toList();
    SplitQueue queue =
        new SplitQueue(new ScanState(new ScanPosition("t", Cursor.atCommit(5), 5, "")));
    queue.add(
        new SplitPlanner.Page(
            files,
            END,
            SplitPlanner.Status.FINISHED,
            SplitPlanner.Backlog.UNKNOWN,
            OptionalLong.empty()));
    SplitDealer dealer =
        new SplitDealer(
            queue,
            new PartitionPruner(new StructType(List.of()), List.of(), ZoneOffset.UTC),
            new TriggerBudget(new Pace(1, 1, Pace.UNLIMITED, Pace.UNLIMITED)),
            remote);
    Map<String, Long> reached = new HashMap<>();
    List<Long> sizes = new ArrayList<>();
    while (queue.size() > 0) {
      FileSplit split = dealer.next(readers, allPlanned).get(0);
      assertThat(split.start()).isEqualTo(reached.getOrDefault(split.file().path(), 0L));
      assertThat(queue.cursor()).isEqualTo(queue.size() == 0 ? END : Cursor.after(split));
      reached.put(split.file().path(), split.end());
      sizes.add(split.length() / MB);
    }
    files.forEach(file -> assertThat(reached).containsEntry(file.file().path(), file.end()));
    return sizes;
  }

  private static FileSplit file(String path, long bytes) {
    FileSplit like = Splits.ofVersion(5);
    return FileSplit.of(
        like.origin(), new DataFile(path, bytes, Map.of(), DataFile.UNKNOWN_TIME), like.rows());
  }
}
