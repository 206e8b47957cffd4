package dev.flinkdelta.core.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LogUpkeepTest {
  private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

  @TempDir Path dir;

  private static Instant day(long n) {
    return START.plus(Duration.ofDays(n));
  }

  /** Returns a table of 25 commits, one a day. */
  private Snapshot daily() throws IOException {
    DeltaLog log = Logs.append(Logs.create(dir), 25).log();
    for (int version = 0; version <= 25; version++) {
      Files.setLastModifiedTime(
          Path.of(log.commitFile(version).path()), FileTime.from(day(version)));
    }
    return log.latest();
  }

  @ParameterizedTest
  @CsvSource({"29,0", "39,0", "40,10", "49,10", "50,20", "900,20"})
  void cleanUpLeavesEveryVersionInsideTheRetention(long today, long earliest) throws IOException {
    Snapshot latest = daily();
    assertThat(LogCleaner.clean(latest, day(today)).earliestVersion()).isEqualTo(earliest);
    assertThat(latest.log().history().earliestCommit()).isEqualTo(earliest);
    for (long version = earliest; version <= 25; version++) {
      assertThat(Logs.paths(latest.log().snapshotAt(version))).hasSize((int) version);
    }
    assertThatThrownBy(() -> latest.log().snapshotAt(earliest - 1))
        .hasMessageContaining("versions " + earliest + " to 25");
  }

  @Test
  void cleanUpKeepsTheCommitsBehindADamagedCheckpoint() throws IOException {
    Snapshot latest = daily();
    Files.writeString(dir.resolve("_delta_log/00000000000000000010.checkpoint.parquet"), "damaged");
    assertThatThrownBy(() -> LogCleaner.clean(latest, day(45)))
        .hasMessageContaining("10.checkpoint.parquet");
    assertThat(latest.log().history().earliestCommit()).isZero();
  }

  @Test
  void sidecarsOutlastAnExpiredCheckpointThatCannotBeReadByOneCleanUp() throws IOException {
    Snapshot latest = daily();
    Path sidecar = Files.createDirectory(dir.resolve("_delta_log/_sidecars")).resolve("a.parquet");
    Files.setLastModifiedTime(Files.createFile(sidecar), FileTime.from(day(10)));
    Files.writeString(dir.resolve("_delta_log/00000000000000000010.checkpoint.parquet"), "damaged");
    assertThat(LogCleaner.clean(latest, day(900)).earliestVersion()).isEqualTo(20);
    assertThat(sidecar).exists();
    LogCleaner.clean(latest, day(900));
    assertThat(sidecar).doesNotExist();
  }

  @Test
  void aWriterBehindTheCleanedLogNeverCommitsIntoTheGap() throws IOException {
    Snapshot latest = daily();
    Snapshot old = latest.log().snapshotAt(3);
    LogCleaner.clean(latest, day(900));
    assertThatThrownBy(() -> Logs.append(old, 1)).hasMessageContaining("Version 4 of");
    assertThat(latest.log().advance(old).version()).isEqualTo(25);
  }

  @Test
  void timesMapToVersions() throws IOException {
    History history = daily().log().history();
    assertThat(history.versionAsOf(day(3))).isEqualTo(3);
    assertThat(history.versionAsOf(day(3).minusMillis(1))).isEqualTo(2);
    assertThat(history.firstAtOrAfter(day(3))).hasValue(3);
    assertThat(history.firstAtOrAfter(day(3).plusNanos(1000))).hasValue(4);
    assertThat(history.firstAtOrAfter(day(26))).isEmpty();
    assertThatThrownBy(() -> history.versionAsOf(day(26)))
        .hasMessageContaining("from 2024-01-01T00:00:00Z to 2024-01-26T00:00:00Z");
  }

  @Test
  void inCommitTimestampsOutliveFileTimes() throws IOException {
    Snapshot before = daily();
    Snapshot tip =
        Logs.append(
            Transaction.on(before)
                .metadata(before.metadata().withProperty("delta.enableInCommitTimestamps", "true"))
                .commit()
                .snapshot(),
            2);
    Files.setLastModifiedTime(Path.of(tip.log().commitFile(27).path()), FileTime.from(START));
    History history = tip.log().history();
    assertThat(TableProperties.IN_COMMIT_TIMESTAMPS_SINCE.get(tip.metadata()))
        .isEqualTo(history.timestampOf(26));
    assertThat(
            history.versionAsOf(
                Instant.ofEpochMilli(tip.log().commit(27).info().inCommitTimestamp())))
        .isEqualTo(27);
    assertThat(history.versionAsOf(day(100))).isEqualTo(25);
  }

  @Test
  void aCheckpointDropsExpiredTransactionsAndTombstones() {
    long now = System.currentTimeMillis();
    Snapshot tip =
        Logs.create(
            dir,
            "delta.setTransactionRetentionDuration",
            "interval 1 hours",
            "delta.checkpointInterval",
            "1");
    Logs.commit(
        tip,
        new SetTransaction("old", 1, now - 7_200_000),
        new SetTransaction("undated", 1, null),
        new SetTransaction("new", 1, now),
        Logs.file("old", "a").remove(5, true),
        Logs.file("new", "a").remove(now, true));
    assertThat(tip.log().latest().transactions())
        .extracting(SetTransaction::appId)
        .containsExactly("new");
    assertThat(tip.log().latest().filesAndTombstones().toList())
        .extracting(FileAction::path)
        .containsExactly("new");
  }

  @Test
  void commitsBetweenDistantCheckpointsAreCompacted() {
    Snapshot tip = Logs.append(Logs.create(dir, "delta.checkpointInterval", "100"), 21);
    assertThat(tip.log().latest().segment().deltas())
        .extracting(LogFile::lastVersion)
        .containsExactly(0L, 10L, 20L, 21L);
  }

  @Test
  void aFailedCheckpointIsCountedAndTheCommitStands() {
    Snapshot tip =
        Logs.create(
            FaultyStorage.at(
                dir,
                (call, file) -> {
                  if (file.name().endsWith(".parquet")) {
                    throw new IOException("disk full");
                  }
                }),
            "delta.checkpointInterval",
            "1");
    LogUpkeep upkeep = LogUpkeep.background();
    Transaction.on(tip).add(Logs.file("a", "a")).upkeep(upkeep).commit();
    upkeep.close();
    assertThat(upkeep.failures()).isEqualTo(1);
    assertThat(Logs.paths(tip.log().latest())).containsExactly("a");
  }
}
