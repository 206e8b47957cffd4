package dev.flinkdelta.core.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.core.testing.MemoryTempDir;
import dev.flinkdelta.core.testing.SeekingStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Counts what opening, time travel and clean-up ask of the store when the log is long. */
class LongLogTest {
  private static final int LAST = 5234;
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

  @TempDir(factory = MemoryTempDir.class)
  Path dir;

  private DeltaLog local;

  /** Commits are an hour apart, each with a txn of its version. Three versions have checkpoints. */
  @BeforeEach
  void writeLog() throws IOException {
    Snapshot first = Logs.create(dir);
    local = first.log();
    Files.setLastModifiedTime(Path.of(local.commitFile(0).path()), FileTime.from(START));
    for (int version = 1; version <= LAST; version++) {
      Path file = Path.of(local.commitFile(version).path());
      Files.writeString(file, ActionJson.write(new SetTransaction("app", version, 1L)) + "\n");
      Files.setLastModifiedTime(file, FileTime.from(START.plus(Duration.ofHours(version))));
      if (version == 10 || version == 2500 || version == 5100) {
        CheckpointWriter.write(local.latest());
      }
    }
  }

  private static long txn(Snapshot snapshot) {
    return snapshot.transaction("app").orElseThrow().version();
  }

  private DeltaLog seeking() {
    return TableRef.of(SeekingStorage.at(dir)).log();
  }

  @Test
  void openingFollowingAndTimeTravelListOnlyNearTheirVersion() {
    DeltaLog log = seeking();
    Snapshot latest = log.latest();
    assertThat(txn(latest)).isEqualTo(LAST);
    assertThat(SeekingStorage.takeListed(log.folder())).isLessThan(150);

    Snapshot past = log.snapshotAt(2550);
    assertThat(txn(past)).isEqualTo(2550);
    assertThat(SeekingStorage.takeListed(log.folder())).isLessThanOrEqualTo(LogFolder.PAGE);
    assertThat(txn(log.snapshotAt(2900))).isEqualTo(2900);
    assertThat(txn(log.snapshotAt(5))).isEqualTo(5);

    SeekingStorage.takeListed(log.folder());
    assertThat(log.next(past).orElseThrow().version()).isEqualTo(2551);
    assertThat(log.next(latest)).isEmpty();
    assertThat(SeekingStorage.takeListed(log.folder())).isLessThan(20);
    assertThat(txn(log.advance(past))).isEqualTo(LAST);
    assertThat(txn(log.advance(log.snapshotAt(LAST - 20)))).isEqualTo(LAST);
  }

  @Test
  void aVersionFarBeforeTheFirstCheckpointIsNotKept() throws IOException {
    Files.delete(Path.of(local.commitFile(0).path()));
    Files.delete(Path.of(local.checkpointFile(10).path()));

    assertThat(seeking().snapshotIfKept(20)).isEmpty();
    assertThatThrownBy(() -> seeking().snapshotAt(20)).hasMessageContaining("versions 2500 to");
  }

  @Test
  void recentTimesNeedTheWholeLogOnlyIfTheyAreOutOfOrder() throws IOException {
    DeltaLog log = seeking();
    long last = START.plus(Duration.ofHours(LAST)).toEpochMilli();
    assertThat(log.historyFrom(LAST - 1).timestampOf(LAST)).isEqualTo(last);
    assertThat(SeekingStorage.takeListed(log.folder())).isLessThan(300);

    Files.setLastModifiedTime(Path.of(local.commitFile(5).path()), FileTime.fromMillis(last));
    Files.setLastModifiedTime(Path.of(local.commitFile(LAST - 9).path()), FileTime.from(START));
    assertThat(log.historyFrom(LAST - 1).timestampOf(LAST)).isEqualTo(last + LAST - 5);
  }

  @Test
  void aWrongHintOrAGapIsFoundOutOnEveryKindOfStore() throws IOException {
    Path hint = dir.resolve("_delta_log/_last_checkpoint");
    int copy = 0;
    for (String text :
        List.of("", "{\"vers", "{\"version\":2500}", "{\"version\":5200}", "{\"version\":9999}")) {
      Files.writeString(hint, text);
      // Each gets an authority of its own, so that the process remembers no checkpoint for it.
      for (String scheme : List.of("seeking://" + copy++, "faulty://")) {
        assertThat(txn(TableRef.of(scheme + dir).log().latest())).as(text).isEqualTo(LAST);
      }
    }
    Files.writeString(hint, "{\"version\":5100}");
    Snapshot before = seeking().snapshotAt(5229);
    Files.delete(Path.of(local.commitFile(5230).path()));
    assertThatThrownBy(() -> seeking().next(before)).hasMessageContaining("5230 is missing");
    assertThatThrownBy(() -> seeking().advance(before)).hasMessageContaining("5230 is missing");
    assertThatThrownBy(TableRef.of("faulty://" + dir).log()::latest)
        .hasMessageContaining("5230 is missing");
  }

  @Test
  void aStoreThatListsOnlyWholeFoldersIsProbedInstead() throws IOException {
    List<FaultyStorage.Call> calls = new CopyOnWriteArrayList<>();
    DeltaLog log = TableRef.of(FaultyStorage.at(dir, (call, file) -> calls.add(call))).log();
    LogCompactor.compact(local, 5101, 5200);
    assertThat(txn(log.latest())).isEqualTo(LAST);
    assertThat(calls).hasSizeLessThan(130);
    for (int version : List.of(5100, 5101, 5110, 5199, 5200, 5201, 5230)) {
      assertThat(txn(log.snapshotAt(version))).isEqualTo(version);
    }
    // A later checkpoint, which the hint does not name.
    CheckpointWriter.write(local.snapshotAt(5110));
    Files.writeString(dir.resolve("_delta_log/_last_checkpoint"), "{\"version\":5100}");
    assertThat(txn(log.latest())).isEqualTo(LAST);
    assertThat(calls).doesNotContain(FaultyStorage.Call.LIST);
  }

  @Test
  void cleanUpListsOnlyTheOldestPart() throws IOException {
    DeltaLog log = seeking();
    Snapshot latest = log.latest();
    SeekingStorage.takeListed(log.folder());
    Instant now = START.plus(Duration.ofDays(30)).plus(Duration.ofHours(20));
    assertThat(LogCleaner.clean(latest, now).earliestVersion()).isEqualTo(10);
    // One page for what has expired, and one to prove the checkpoint that stays.
    assertThat(SeekingStorage.takeListed(log.folder())).isLessThanOrEqualTo(2 * LogFolder.PAGE);
    assertThat(LogCleaner.clean(latest, now.plus(Duration.ofHours(2500))).earliestVersion())
        .isEqualTo(2500);
    assertThat(local.history().earliestCommit()).isEqualTo(2500);
  }
}
