package dev.flinkdelta.core.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.FileKey;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.action.Sidecar;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.core.testing.MemoryTempDir;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class CheckpointsTest {
  @TempDir(factory = MemoryTempDir.class)
  Path dir;

  private final Random random = new Random(1);

  private AddFile newFile() {
    return Logs.file(new UUID(random.nextLong(), random.nextLong()) + ".parquet", "a")
        .withDataChange(false);
  }

  /** Returns a table whose checkpoint at version 10 has some files. */
  private Snapshot load(Object path, int files, String... properties) {
    Snapshot created = Logs.create(path, properties);
    return Logs.append(
        Transaction.on(created)
            .add(Stream.generate(this::newFile).limit(files).toList())
            .commit()
            .snapshot(),
        9);
  }

  private static long upkeepBytes(Path table) throws IOException {
    try (Stream<Path> files = Files.walk(table.resolve("_delta_log"))) {
      return files
          .filter(file -> file.toString().matches(".*(\\.parquet|compacted\\.json)"))
          .mapToLong(file -> file.toFile().length())
          .sum();
    }
  }

  private List<Path> sidecars() throws IOException {
    try (Stream<Path> files = Files.list(dir.resolve("_delta_log/_sidecars"))) {
      return files.toList();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "v2"})
  void upkeepWritesLittleForEachCommitOfALargeTableWhichStaysCheapToOpen(String policy)
      throws IOException {
    Snapshot tip = load(dir, 120_000, "delta.checkpointPolicy", policy);
    long loaded = upkeepBytes(dir);
    assertThat(loaded).isGreaterThan(4_000_000);
    int commits = policy.equals("v2") ? 20 : 200;
    for (int i = 0; i < commits; i++) {
      tip = Logs.append(tip, 1);
      assertThat(tip.segment().deltas()).hasSizeLessThan(20);
    }
    // Rewriting all at each tenth commit would be 400 KB.
    assertThat((upkeepBytes(dir) - loaded) / commits)
        .isLessThan(policy.equals("v2") ? 3_000 : 40_000);
    assertThat(tip.log().history().checkpointVersions()).hasSize(policy.equals("v2") ? 3 : 2);
    // The scheme makes it a remote table, whose large files are read in blocks.
    assertThat(Logs.paths(TableRef.of("faulty://" + dir).log().latest()))
        .hasSize(120_009 + commits);
  }

  @Test
  void anIntervalThatTheTableSetsHoldsWhateverItCosts() {
    Snapshot tip = Logs.append(load(dir, 15_000, "delta.checkpointInterval", "10"), 10);
    assertThat(tip.log().history().checkpointVersions()).containsExactly(10L, 20L);
  }

  @Test
  void compactedFilesAreMadeOfSmallerOnes() {
    Snapshot tip = Logs.append(Logs.create(dir, "delta.checkpointInterval", "5000"), 221);
    assertThat(tip.log().latest().segment().deltas())
        .extracting(LogFile::lastVersion)
        .containsExactly(0L, 100L, 200L, 210L, 220L, 221L);
    assertThat(Logs.paths(tip.log().latest())).hasSize(221);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void everyVersionOverReusedSidecarsEqualsTheModel(long seed) throws IOException {
    random.setSeed(seed);
    Snapshot tip =
        Logs.create(
            dir,
            "delta.checkpointPolicy",
            "v2",
            "delta.enableDeletionVectors",
            "true",
            "delta.checkpointInterval",
            "5000");
    Checkpoints checkpoints = new Checkpoints(0, 16);
    Map<String, AddFile> live = new LinkedHashMap<>();
    Map<FileKey, AddFile> removed = new LinkedHashMap<>();
    List<Set<AddFile>> files = new ArrayList<>(List.of(Set.of()));
    List<Set<FileKey>> tombstones = new ArrayList<>(List.of(Set.of()));
    Location root = tip.table().root();
    long named = 0;
    for (int version = 1; version <= 70; version++) {
      List<Action> actions = new ArrayList<>();
      AddFile old = live.isEmpty() ? null : pick(live.values());
      int change = old == null ? -1 : random.nextInt(7);
      if (change == 0 || change == 1) {
        actions.add(old.remove(System.currentTimeMillis(), true));
        removed.put(FileKey.of(root, old), live.remove(old.path()));
      }
      if (change == 1) {
        actions.add(
            old.withDeletionVector(
                DeletionVectorWriter.inline(RoaringBitmap.bitmapOf(version)), 10));
      } else if (change == 2) {
        actions.add(old.withTags(Map.of("v", "" + version)));
      } else if (change == 3 && !removed.isEmpty()) {
        Stream.of(pick(removed.values()))
            .filter(file -> !live.containsKey(file.path()))
            .forEach(actions::add);
      }
      Stream.generate(this::newFile)
          .limit(version == 1 ? 100 : 1 + random.nextInt(3))
          .forEach(actions::add);
      for (Action action : actions) {
        if (action instanceof AddFile add) {
          live.put(add.path(), add);
          removed.remove(FileKey.of(root, add));
        }
      }
      Transaction commit = Transaction.on(tip).operation("RESTORE", Map.of()).add(actions);
      if (version == 40) {
        commit.metadata(tip.metadata().withProperty("delta.checkpoint.writeStatsAsStruct", "true"));
      }
      tip = commit.commit().snapshot();
      files.add(Set.copyOf(live.values()));
      tombstones.add(Set.copyOf(removed.keySet()));
      if (random.nextInt(3) == 0) {
        checkpoints = random.nextInt(4) == 0 ? new Checkpoints(0, 16) : checkpoints;
        assertThat(checkpoints.write(tip)).isTrue();
        List<Sidecar> sidecars =
            CheckpointReader.sidecars(
                tip.table(), tip.table().storage().open(tip.log().checkpointFile(version)));
        assertThat(sidecars.stream().map(Sidecar::tags).distinct()).hasSize(1);
        assertThat(sidecars).hasSizeLessThan(live.size() / 8 + 8);
        named += sidecars.size();
      }
    }
    assertThat(sidecars()).hasSizeLessThan((int) named / 2);
    for (int version = 1; version <= 70; version++) {
      List<FileAction> found = tip.log().snapshotAt(version).filesAndTombstones().toList();
      assertThat(found.stream().filter(AddFile.class::isInstance))
          .as("version %d", version)
          .hasSameSizeAs(files.get(version))
          .allMatch(files.get(version)::contains)
          .doesNotHaveDuplicates();
      assertThat(
              found.stream()
                  .filter(RemoveFile.class::isInstance)
                  .map(file -> FileKey.of(root, file)))
          .containsExactlyInAnyOrderElementsOf(tombstones.get(version));
    }

    // Long after, two clean-ups leave just the sidecars of the last checkpoint, however old.
    Instant later = Instant.now().plus(Duration.ofDays(100));
    LogCleaner.clean(tip, later);
    long kept = LogCleaner.clean(tip, later).earliestVersion();
    assertThat(sidecars())
        .hasSameSizeAs(
            CheckpointReader.sidecars(
                tip.table(), tip.table().storage().open(tip.log().checkpointFile(kept))));
    assertThat(tip.log().latest().files().toList())
        .containsExactlyInAnyOrderElementsOf(live.values());
  }

  private AddFile pick(Collection<AddFile> files) {
    return List.copyOf(files).get(random.nextInt(files.size()));
  }

  @Test
  void expiredTombstonesLeaveTheirSidecar() throws IOException {
    Snapshot tip =
        Logs.commit(
            Logs.commit(Logs.create(dir, "delta.checkpointPolicy", "v2"), Logs.file("gone", "a")),
            Logs.file("gone", "a").remove(System.currentTimeMillis() - 7_200_000, true),
            newFile());
    new Checkpoints(0, 16).write(tip);
    assertThat(tip.log().latest().filesAndTombstones().toList()).hasSize(2);
    tip =
        Transaction.on(tip)
            .metadata(
                tip.metadata()
                    .withProperty("delta.deletedFileRetentionDuration", "interval 1 hours"))
            .commit()
            .snapshot();
    new Checkpoints(0, 16).write(tip);
    assertThat(tip.log().latest().filesAndTombstones().toList())
        .singleElement()
        .isInstanceOf(AddFile.class);
  }

  @Test
  void aCheckpointThatCleanUpOvertookIsWithdrawn() throws IOException {
    Snapshot first =
        Logs.commit(
            Logs.create(dir, "delta.checkpointPolicy", "v2"),
            Stream.generate(this::newFile).limit(3).toArray(Action[]::new));
    new Checkpoints(0, 16).write(first);
    Snapshot second = Logs.commit(first, new SetTransaction("app", 1, 1L));
    Logs.commit(second, new SetTransaction("app", 2, 1L));
    String stalling =
        FaultyStorage.at(
            dir,
            (call, file) -> {
              if (call == FaultyStorage.Call.PUT_IF_ABSENT) {
                new CheckpointWriter(second, second.segment()).writeWhole();
                LogCleaner.clean(second, Instant.now().plus(Duration.ofDays(100)));
                LogCleaner.clean(second, Instant.now().plus(Duration.ofDays(100)));
              }
            });
    assertThat(new Checkpoints(0, 16).write(TableRef.of(stalling).log().latest())).isFalse();
    assertThat(sidecars()).isEmpty();
    assertThat(Logs.paths(first.log().latest())).hasSize(3);
  }
}
