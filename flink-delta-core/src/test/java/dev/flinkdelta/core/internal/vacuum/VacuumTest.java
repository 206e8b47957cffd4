package dev.flinkdelta.core.internal.vacuum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.LogCleaner;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class VacuumTest {
  private static final String ESCAPED_FOLDER = "_p=a b%2Fc%3Ad%25+/";
  private static final Map<String, String> PARTITION = Map.of("_p", "a b/c:d%+");

  @TempDir Path dir;
  private Path root;
  private DeltaLog log;

  @BeforeEach
  void createTable() {
    root = dir.resolve("t");
    log = TableRef.of(root.toString()).log();
    StructType schema =
        StructType.of(
            new StructField("id", PrimitiveType.LONG, true),
            new StructField("_p", PrimitiveType.STRING, true));
    Transaction.create(
            log,
            Metadata.create(schema, List.of("_p"), Map.of("delta.enableDeletionVectors", "true")))
        .commit();
  }

  @Test
  void escapedFoldersLiveVectorsAndUncommittedFilesSurviveEvenWithoutRetention()
      throws IOException {
    Path live = file(ESCAPED_FOLDER, 30);
    Path removed = file(ESCAPED_FOLDER, 0);
    Path orphan = file(ESCAPED_FOLDER, 30);
    Path uncommitted = file(ESCAPED_FOLDER, 0);
    DeletionVector old = vector(1);
    DeletionVector current = vector(1, 2);
    commit(add(live).withDeletionVector(old, 5), add(removed));
    commit(
        add(live).withDeletionVector(old, 5).remove(daysAgo(0), true),
        add(live).withDeletionVector(current, 5),
        add(removed).remove(daysAgo(0), true));

    VacuumReport report = Vacuum.sweep(VacuumPlan.of(log, Duration.ZERO, true), false);

    assertThat(List.of(live, uncommitted, path(current))).allMatch(Files::exists);
    assertThat(List.of(removed, orphan, path(old))).noneMatch(Files::exists);
    assertThat(report.metrics())
        .containsEntry("numDeletedFiles", 3L)
        .containsEntry("numFilesAfter", 3L);
  }

  @Test
  void whatLeftTheTableWithinAWeekStays() throws IOException {
    Path recent = file("", 30);
    Path expired = file("", 30);
    Path youngOrphan = file("", 6);
    commit(add(recent), add(expired));
    commit(add(recent).remove(daysAgo(6), true), add(expired).remove(daysAgo(8), true));

    assertThat(Vacuum.run(log).filesDeleted()).isOne();

    assertThat(List.of(recent, youngOrphan)).allMatch(Files::exists);
    assertThat(expired).doesNotExist();
    assertThat(log.commit(3).info().operationMetrics()).containsEntry("numDeletedBytes", "4");
    assertThat(Vacuum.run(log).filesDeleted()).isZero();
    assertThat(log.latest().version()).isEqualTo(3);
  }

  @Test
  void aLongerRetentionKeepsFilesWhoseTombstonesHaveLeftTheCheckpoint() throws IOException {
    Path removed = file("", 30);
    commit(add(removed));
    commit(add(removed).remove(daysAgo(10), true));
    ageLog(1, 30);
    ageLog(2, 10);
    CheckpointWriter.write(log.latest());

    assertThat(Vacuum.sweep(VacuumPlan.of(log, Duration.ofDays(14), false), true).listed())
        .isEmpty();
    assertThat(Vacuum.sweep(VacuumPlan.of(log, null, false), true).listed()).hasSize(1);
    assertThat(removed).as("after dry runs").exists();
  }

  @Test
  void aChangeFileLivesAsLongAsItsCommitIsRetained() throws IOException {
    Path expired = file("_change_data/" + ESCAPED_FOLDER, 30);
    Path committedLate = file("_change_data/" + ESCAPED_FOLDER, 30);
    commit(new ChangeFile(add(expired).path(), PARTITION, 4));
    commit(new ChangeFile(add(committedLate).path(), PARTITION, 4));
    ageLog(1, 30);

    Vacuum.run(log);

    assertThat(committedLate).exists();
    assertThat(expired).doesNotExist();
  }

  @Test
  void nothingOutsideTheTableIsTouched() throws IOException {
    Path outside = file("../elsewhere/", 30);
    Files.createSymbolicLink(root.resolve("link"), outside.getParent());
    Path cloned = file("../origin/", 30);
    AddFile absolute = AddFile.of(Location.of(cloned).toUri(), PARTITION, 4, 0, null);
    commit(absolute);
    commit(absolute.remove(daysAgo(30), true));
    List<Path> foreign =
        List.of(
            outside,
            cloned,
            file("inner/", 30),
            file("inner/_delta_log/", 30),
            file("_checkpoints/", 30),
            file(".git/", 30));

    assertThat(Vacuum.run(log).filesDeleted()).isZero();
    assertThat(foreign).allMatch(Files::exists);
  }

  @Test
  void aLiveFileThatTheLogSpellsThroughAnotherPathStays() throws IOException {
    Path live = file("", 30);
    Path alias = Files.createSymbolicLink(dir.resolve("alias"), root);
    commit(
        AddFile.of(Location.of(alias.resolve(live.getFileName())).toUri(), PARTITION, 4, 0, null));

    Vacuum.run(log);

    assertThat(live).exists();
  }

  @Test
  void onlyOldEmptyFoldersGo() throws IOException {
    Path old = Files.createDirectory(root.resolve("_p=old"));
    Files.setLastModifiedTime(old, FileTime.fromMillis(daysAgo(30)));
    Path aboutToBeFilled = Files.createDirectory(root.resolve("_p=new"));

    Vacuum.sweep(VacuumPlan.of(log, Duration.ZERO, true), false);

    assertThat(old).doesNotExist();
    assertThat(aboutToBeFilled).exists();
  }

  @Test
  void aSinksClaimsOfNewColumnsGoOnlyOnceTheyCanNoLongerBeWaiting() throws IOException {
    Path folder = Files.createDirectory(root.resolve("flink-schemas-" + UUID.randomUUID()));
    Path old = Files.createFile(folder.resolve("0000000000.json"));
    Path waiting = Files.createFile(folder.resolve("0000000001.json"));
    Files.setLastModifiedTime(old, FileTime.fromMillis(daysAgo(8)));

    Vacuum.run(log);
    assertThat(old).doesNotExist();

    Vacuum.sweep(VacuumPlan.of(log, Duration.ZERO, true), false);
    assertThat(waiting).exists();
  }

  @Test
  void aLogThatIsCleanedAfterPlanningAndDuringTheReadIsReadAgain() throws IOException {
    Path live = file("", 30);
    Path orphan = file("", 30);
    commit(add(live));
    VacuumPlan plan = VacuumPlan.of(log, Duration.ZERO, true);
    Path later = commitAndCleanLog();

    assertThat(Vacuum.sweep(plan, false).filesDeleted()).isOne();
    assertThat(orphan).doesNotExist();
    assertThat(List.of(live, later)).allMatch(Files::exists);

    // The commit after the checkpoint is read first, and the checkpoint is gone by its turn.
    commit(add(file("", 30)));
    Set<String> names = new HashSet<>();
    plan.references(
        (name, use) -> {
          if (names.add(name) && names.size() == 1) {
            assertThatCode(this::commitAndCleanLog).doesNotThrowAnyException();
          }
        });
    assertThat(names).containsExactlyInAnyOrderElementsOf(Logs.paths(log.latest())).hasSize(4);
  }

  private Path commitAndCleanLog() throws IOException {
    Path added = file("", 30);
    commit(add(added));
    Snapshot latest = log.latest();
    CheckpointWriter.write(latest);
    LogCleaner.clean(latest, Instant.now().plus(Duration.ofDays(99)));
    assertThat(log.history().earliestCommit()).isEqualTo(latest.version());
    return added;
  }

  @Test
  void aShortRetentionNeedsForce() {
    assertThatThrownBy(() -> VacuumPlan.of(log, Duration.ofHours(167), false))
        .hasMessageContainingAll(root.toString(), "168 hours", "FORCE");
  }

  private Path file(String folder, int daysOld) throws IOException {
    Path file = root.resolve(folder + "part-" + UUID.randomUUID() + ".parquet").normalize();
    Files.createDirectories(file.getParent());
    Files.writeString(file, "PAR1");
    return Files.setLastModifiedTime(file, FileTime.fromMillis(daysAgo(daysOld)));
  }

  private AddFile add(Path file) {
    return AddFile.of(Location.escape(root.relativize(file).toString()), PARTITION, 4, 0, null);
  }

  private DeletionVector vector(int... positions) throws IOException {
    DeletionVector vector;
    try (DeletionVectorWriter writer = new DeletionVectorWriter(log.table())) {
      vector = writer.write(RoaringBitmap.bitmapOf(positions));
    }
    Files.setLastModifiedTime(path(vector), FileTime.fromMillis(daysAgo(30)));
    return vector;
  }

  private Path path(DeletionVector vector) {
    return Path.of(DeletionVectors.location(log.table().root(), vector).orElseThrow().path());
  }

  private void commit(Action... actions) {
    Transaction.on(log.latest()).add(List.of(actions)).commit();
  }

  /** Dates a commit back, and the table's creation before it. */
  private void ageLog(long version, int days) throws IOException {
    Files.setLastModifiedTime(Path.of(log.commitFile(0).path()), FileTime.fromMillis(daysAgo(99)));
    Files.setLastModifiedTime(
        Path.of(log.commitFile(version).path()), FileTime.fromMillis(daysAgo(days)));
  }

  private static long daysAgo(int days) {
    return Instant.now().minus(Duration.ofDays(days)).toEpochMilli();
  }
}
