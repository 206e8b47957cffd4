package dev.flinkdelta.core.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.testing.GoldenTables;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class LogReplayTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({"1,classic,false", "2,v2,false", "3,classic,true", "4,v2,true"})
  void everyVersionOfARandomLogEqualsTheModel(long seed, String policy, String parsedStats)
      throws IOException {
    Random random = new Random(seed);
    Snapshot tip =
        Logs.create(
            dir,
            "delta.enableDeletionVectors",
            "true",
            "delta.enableRowTracking",
            "true",
            "delta.checkpointInterval",
            "23",
            "delta.checkpointPolicy",
            policy,
            "delta.checkpoint.writeStatsAsStruct",
            parsedStats);
    Map<String, AddFile> live = new TreeMap<>();
    List<Set<AddFile>> files = new ArrayList<>(List.of(Set.of()));
    for (int version = 1; version <= 60; version++) {
      List<Action> actions =
          new ArrayList<>(
              List.of(
                  new SetTransaction("app", version, 1L),
                  new DomainMetadata("d", "v" + version, version % 3 == 0)));
      for (int id : random.ints(0, 12).distinct().limit(4).toArray()) {
        AddFile old = live.remove("f%20" + id);
        AddFile next =
            Logs.file("f%20" + id, id % 2 == 0 ? null : "é")
                .withTags(Map.of("v", "" + version))
                .withRowIds(id, version)
                .withDataChange(false);
        if (old != null) {
          actions.add(old.remove(System.currentTimeMillis(), true));
          next =
              random.nextBoolean()
                  ? null
                  : next.withDeletionVector(
                      DeletionVectorWriter.inline(RoaringBitmap.bitmapOf(version)), 10);
        }
        if (next != null) {
          actions.add(next);
          live.put(next.path(), next);
        }
      }
      Collections.shuffle(actions, random);
      tip = Transaction.on(tip).add(actions).commit().snapshot();
      files.add(Set.copyOf(live.values()));
      if (version > 5 && random.nextInt(6) == 0) {
        LogCompactor.compact(tip.log(), version - 1 - random.nextInt(4), version);
      }
    }
    assertThat(tip.log().history().checkpointVersions()).containsExactly(23L, 46L);
    for (int version = 1; version <= 60; version++) {
      Snapshot loaded = tip.log().snapshotAt(version);
      assertThat(loaded.files().toList())
          .as("version %d", version)
          .containsExactlyInAnyOrderElementsOf(files.get(version));
      assertThat(loaded.metadata()).isEqualTo(tip.metadata());
      assertThat(loaded.protocol()).isEqualTo(tip.protocol());
      assertThat(loaded.transaction("app")).contains(new SetTransaction("app", version, 1L));
      assertThat(loaded.domain("d").map(DomainMetadata::configuration))
          .isEqualTo(Optional.ofNullable(version % 3 == 0 ? null : "v" + version));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "absent",
        "",
        "{\"vers",
        "{\"version\":10,\"size\":3}",
        "{\"version\":15}",
        "{\"version\":99}",
        "{\"version\":20,\"parts\":3}"
      })
  void aWrongLastCheckpointHintDoesNoHarm(String hint) throws IOException {
    DeltaLog log = Logs.append(Logs.create(dir), 22).log();
    Files.writeString(dir.resolve("_delta_log/_last_checkpoint"), hint);
    if (hint.equals("absent")) {
      Files.delete(dir.resolve("_delta_log/_last_checkpoint"));
    }
    assertThat(Logs.paths(log.latest())).hasSize(22);
    assertThat(Logs.paths(log.snapshotAt(12))).hasSize(12);
  }

  @Test
  void aCommitCutAtAnyByteIsAnErrorThatNamesIt() throws IOException {
    DeltaLog log = Logs.commit(Logs.create(dir), Logs.file("a", "a"), Logs.file("b", "b")).log();
    Path commit = Path.of(log.commitFile(1).path());
    byte[] whole = Files.readAllBytes(commit);
    for (int length = 0; length < whole.length - 1; length++) {
      Files.write(commit, Arrays.copyOf(whole, length));
      assertThatThrownBy(log::latest)
          .as("cut at %d", length)
          .isInstanceOf(DeltaException.class)
          .hasMessageContaining(commit.toString());
    }
  }

  @Test
  void anotherWritersCommitCutBetweenLinesIsCaughtByItsChecksumFile() throws IOException {
    DeltaLog log = Logs.create(dir).log();
    Files.writeString(
        Path.of(log.commitFile(1).path()), ActionJson.write(Logs.file("a", "a")) + "\n");
    Files.writeString(dir.resolve("_delta_log/00000000000000000001.crc"), "{\"numFiles\":2}");
    assertThatThrownBy(() -> Logs.paths(log.latest()))
        .hasMessageContaining("00000000000000000001.json");
  }

  @Test
  void aMissingVersionIsNamedAndNeverFilledIn() throws IOException {
    Snapshot first = Logs.append(Logs.create(dir), 1);
    DeltaLog log = Logs.append(first, 2).log();
    Files.delete(Path.of(log.commitFile(2).path()));
    assertThatThrownBy(log::latest).hasMessageContaining("00000000000000000002.json");
    assertThatThrownBy(() -> log.advance(first)).hasMessageContaining("version 2 is missing");
    assertThatThrownBy(() -> Logs.append(first, 1)).hasMessageContaining("version 2 is missing");
  }

  @Test
  void statisticsSurviveACheckpointThatHoldsThemOnlyAsAStruct() {
    Snapshot tip =
        Logs.append(
            Logs.create(
                dir,
                "delta.checkpoint.writeStatsAsJson",
                "false",
                "delta.checkpoint.writeStatsAsStruct",
                "true"),
            10);
    assertThat(tip.log().latest().files().toList())
        .hasSize(10)
        .allSatisfy(
            file ->
                assertThat(Json.parse(file.stats()))
                    .isEqualTo(Json.parse(Logs.file("", "").stats())));
  }

  @Test
  void anUnknownFeatureIsRefusedByName() throws IOException {
    DeltaLog log = Logs.create(dir).log();
    Files.writeString(
        Path.of(log.commitFile(1).path()),
        ActionJson.write(new Protocol(1, 7, Set.of(), Set.of("icebergCompatV1"))));
    assertThatThrownBy(() -> Transaction.on(log.latest()))
        .hasMessageContainingAll(dir.toString(), "writer features [icebergCompatV1]");
    Files.writeString(
        Path.of(log.commitFile(2).path()),
        ActionJson.write(new Protocol(3, 7, Set.of("futureFeature"), Set.of("futureFeature"))));
    assertThatThrownBy(log::latest).hasMessageContaining("reader features [futureFeature]");
  }

  @Test
  void goldenTablesThatSparkReadsSurviveOurCheckpoint() throws IOException {
    for (String name : GoldenTables.names()) {
      // We read tables with collations or Iceberg compatibility, but do not write them.
      if (Files.exists(GoldenTables.expected().resolve(name + ".jsonl"))
          && !name.matches("collations.*|.*iceb.*Compat.*")) {
        Snapshot before =
            TableRef.of(GoldenTables.copy(name, dir.resolve(name)).toString()).log().latest();
        List<AddFile> files =
            before.files().mapNonNull(file -> file.withDataChange(false)).toList();
        CheckpointWriter.write(before);
        Snapshot after = before.log().latest();
        assertThat(after.segment().deltas()).as(name).isEmpty();
        assertThat(after.files().mapNonNull(file -> file.withDataChange(false)).toList())
            .as(name)
            .containsExactlyInAnyOrderElementsOf(files);
        assertThat(after.metadata()).as(name).isEqualTo(before.metadata());
        assertThat(after.domains()).as(name).isEqualTo(before.domains());
      }
    }
  }

  @Test
  void aCompactedFileThatOnlyJoinsItsCommitsGivesWayToThem() throws IOException {
    Snapshot filled = Logs.append(Logs.create(dir), 2);
    Snapshot tip = Logs.commit(filled, Logs.file("f1", "a").remove(1, true));
    DeltaLog log = tip.log();
    List<Action> newestFirst = new ArrayList<>();
    for (long version = 3; version >= 1; version--) {
      newestFirst.addAll(log.commit(version).all(FileAction.class));
    }
    Location compacted =
        log.folder().child(LogFile.prefix(1) + "." + LogFile.prefix(3) + ".compacted.json");
    log.table().storage().put(compacted, ActionJson.lines(newestFirst));

    assertThat(Logs.paths(log.latest())).containsExactly("f2");
    log.table().storage().delete(log.commitFile(1));
    assertThatThrownBy(() -> Logs.paths(log.latest())).hasMessageContaining(compacted.name());
  }

  @Test
  void aCompactedFileWithTwoVersionsOfOneTransactionGivesWayToItsCommits() throws IOException {
    SetTransaction older = new SetTransaction("app", 1, 1L);
    SetTransaction newer = new SetTransaction("app", 2, 1L);
    DeltaLog log = Logs.commit(Logs.commit(Logs.create(dir), older), newer).log();
    log.table()
        .storage()
        .put(
            log.folder().child(LogFile.prefix(1) + "." + LogFile.prefix(2) + ".compacted.json"),
            ActionJson.lines(List.of(newer, older)));

    assertThat(log.latest().transactions()).containsExactly(newer);
  }
}
