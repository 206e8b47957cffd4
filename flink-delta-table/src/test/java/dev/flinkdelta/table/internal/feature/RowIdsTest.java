package dev.flinkdelta.table.internal.feature;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.Logs;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowIdsTest {
  @TempDir Path dir;

  @Test
  void backfillsInBoundedCommitsAndLeavesAloneWhatOthersChange() {
    AtomicReference<Runnable> rival = new AtomicReference<>();
    String path =
        FaultyStorage.at(
            dir,
            (call, file) -> {
              // Version 8 is the upgrade of the protocol, and 9 would be the first batch.
              if (call == FaultyStorage.Call.PUT_IF_ABSENT && file.name().endsWith("09.json")) {
                Optional.ofNullable(rival.getAndSet(null)).ifPresent(Runnable::run);
              }
            });
    Snapshot plain = Logs.append(Logs.create(path, "delta.enableDeletionVectors", "true"), 7);
    AddFile shrunk =
        Logs.file("f1", "a").withDeletionVector(new DeletionVector("i", "x", null, 1, 1), 10);
    rival.set(
        () ->
            Logs.commit(
                plain.log().latest(),
                Logs.file("f7", "a").remove(1, true),
                Logs.file("f1", "a").remove(1, true),
                shrunk,
                Logs.file("new", "a")));

    Snapshot done = RowIds.backfill(plain, 3);

    List<AddFile> files = done.files().toList();
    assertThat(files)
        .extracting(AddFile::path)
        .containsExactlyInAnyOrder("f1", "f2", "f3", "f4", "f5", "f6", "new");
    assertThat(files)
        .extracting(AddFile::baseRowId)
        .containsExactlyInAnyOrder(0L, 10L, 20L, 30L, 40L, 50L, 60L);
    assertThat(files)
        .filteredOn(file -> file.deletionVector() != null)
        .extracting(AddFile::path)
        .containsExactly("f1");
    for (long version = 10; version <= done.version(); version++) {
      assertThat(done.log().commit(version).all(AddFile.class))
          .hasSizeLessThanOrEqualTo(3)
          .noneMatch(AddFile::dataChange);
    }
  }
}
