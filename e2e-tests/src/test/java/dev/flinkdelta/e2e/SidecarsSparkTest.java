package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.log.LogCleaner;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark and Kernel read the checkpoints and compacted files that a large table gets. */
@Tag("slow")
class SidecarsSparkTest {
  private static final int TOMBSTONES = 25_000;

  @TempDir Path table;

  @Test
  void sparkAndKernelReadReusedSidecarsAndWeReadOnAfterSparksCheckpoint() throws IOException {
    String t = Spark.name(table);
    Snapshot tip =
        create("'delta.checkpointPolicy' = 'v2', 'delta.enableDeletionVectors' = 'true'");
    AddFile first = tip.files().toList().get(0);
    tip = copyUntil(10, tip, first);
    Set<Path> atTen = sidecars();
    tip =
        Transaction.on(tip).add(first.remove(System.currentTimeMillis(), true)).commit().snapshot();
    tip = copyUntil(20, tip, first);
    assertThat(
            sidecars().stream()
                .filter(file -> !atTen.contains(file))
                .mapToLong(file -> file.toFile().length())
                .sum())
        .as("the bytes that version 20 adds")
        .isBetween(1L, 300_000L);

    // Only the checkpoint and its sidecars are left to tell.
    LogCleaner.clean(tip, Instant.now().plus(Duration.ofDays(100)));
    assertThat(LogCleaner.clean(tip, Instant.now().plus(Duration.ofDays(100))).earliestVersion())
        .isEqualTo(20);
    assertThat(sidecars()).containsAnyElementsOf(atTen);
    assertThat(Kernel.read(table)).hasSize(17);
    assertThat(Spark.read(table)).hasSize(17);

    Spark.sql(
        "ALTER TABLE " + t + " SET TBLPROPERTIES ('delta.checkpointInterval' = '2')",
        "INSERT INTO " + t + " VALUES (2, 'b')");
    assertThat(tip.log().history().checkpointVersions()).contains(22L);
    copyUntil(26, tip.log().latest(), first);
    assertThat(Kernel.read(table)).hasSize(22);
    assertThat(Spark.read(table)).hasSize(22);
  }

  @Test
  void sparkAndKernelReadTheCommitsBetweenDistantCheckpoints() throws IOException {
    Snapshot tip = create("'delta.checkpointPolicy' = 'classic'");
    tip = copyUntil(33, tip, tip.files().toList().get(0));
    assertThat(tip.log().history().checkpointVersions()).containsExactly(10L);
    assertThat(Kernel.read(table)).hasSize(32);
    assertThat(Spark.read(table)).hasSize(32);
  }

  /** Returns version 2 of a table with one row, whose tombstones make its checkpoints large. */
  private Snapshot create(String properties) {
    String t = Spark.name(table);
    Spark.sql(
        "CREATE TABLE "
            + t
            + " (id INT, p STRING) USING delta PARTITIONED BY (p) TBLPROPERTIES ("
            + properties
            + ")",
        "INSERT INTO " + t + " VALUES (1, 'a')");
    Random random = new Random(1);
    List<RemoveFile> tombstones =
        Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()) + ".parquet")
            .limit(TOMBSTONES)
            .map(
                name ->
                    AddFile.of(name, Map.of("p", "gone"), 1, 1, null)
                        .remove(System.currentTimeMillis(), false))
            .toList();
    return Transaction.on(TableRef.of(table.toString()).log().latest())
        .operation("FSCK", Map.of())
        .add(tombstones)
        .commit()
        .snapshot();
  }

  /** Adds a copy of a file in each version. */
  private Snapshot copyUntil(long version, Snapshot from, AddFile file) throws IOException {
    Snapshot tip = from;
    while (tip.version() < version) {
      String name = "p=a/copy-" + tip.version() + ".parquet";
      Files.copy(table.resolve(file.path()), table.resolve(name));
      tip =
          Transaction.on(tip)
              .add(AddFile.of(name, file.partitionValues(), file.size(), 1, file.stats()))
              .commit()
              .snapshot();
    }
    return tip;
  }

  private Set<Path> sidecars() throws IOException {
    try (Stream<Path> files = Files.list(table.resolve("_delta_log/_sidecars"))) {
      return files.collect(Collectors.toSet());
    }
  }
}
