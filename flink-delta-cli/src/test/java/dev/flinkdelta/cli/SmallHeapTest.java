package dev.flinkdelta.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.testing.Logs;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Upserts keep to one budget of memory, whatever the number of writers or files. */
@Tag("slow")
class SmallHeapTest {
  /** {@code -Dfull=true} takes 200,000 files and 512 MB, which needs minutes. */
  private static final boolean FULL = Boolean.getBoolean("full");

  private static final int FILES = FULL ? 200_000 : 50_000;

  @TempDir Path dir;

  @Test
  void thirtyTwoWritersTakeFiveMillionRowsBetweenTwoCheckpoints() throws Exception {
    run(
        "1g",
        """
        CREATE TABLE t (id BIGINT PRIMARY KEY NOT ENFORCED, text STRING) WITH ('sink.parallelism' = '32');
        CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen',
          'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '49999');
        SET 'execution.runtime-mode' = 'streaming'; SET 'parallelism.default' = '1';
        SET 'execution.checkpointing.interval' = '365 d';
        INSERT INTO t SELECT n * 100 + m, LPAD(CAST(n AS STRING), 132, 'x')
        FROM numbers, UNNEST(ARRAY[%s]) AS u(m);
        """
            .formatted(
                IntStream.range(0, 100).mapToObj(m -> "" + m).collect(Collectors.joining(","))));

    assertThat(rows(table())).isEqualTo(5_000_000);
  }

  @Test
  void fourWritersUpsertIntoManyFilesOfAnotherEngine() throws Exception {
    List<String> columns = IntStream.range(1, 20).mapToObj(i -> "c" + i).toList();
    String types = columns.stream().map(c -> c + " STRING").collect(Collectors.joining(", "));
    String values = ", 'a text of some thirty letters'".repeat(columns.size());
    String create =
        "CREATE TABLE t (id INT, %s) WITH ('delta.enableDeletionVectors' = 'true'); INSERT INTO t VALUES (1%s)";
    assertThat(Run.of("sql", "-w", dir.toString(), "-e", create.formatted(types, values)).exit())
        .isZero();
    // Links to one file, each with its statistics and none with a range of keys.
    Snapshot table = table();
    AddFile first = table.files().toList().get(0);
    for (int commit = 0; commit < 4; commit++) {
      AddFile[] files = new AddFile[FILES / 4];
      for (int i = 0; i < files.length; i++) {
        String name = commit + "-" + i + ".parquet";
        Files.createSymbolicLink(dir.resolve("t").resolve(name), Path.of(first.path()));
        files[i] = AddFile.of(name, Map.of(), first.size(), 1, first.stats());
      }
      table = Logs.commit(table, files);
    }

    run(
        FULL ? "512m" : "256m",
        """
        CREATE TEMPORARY TABLE keyed (id INT PRIMARY KEY NOT ENFORCED, %s)
        WITH ('connector' = 'delta', 'table-path' = '%s', 'sink.parallelism' = '4');
        INSERT INTO keyed VALUES (2%s);
        """
            .formatted(types, dir.resolve("t"), values));

    assertThat(rows(table())).isEqualTo(FILES + 2);
  }

  private void run(String heap, String sql) throws Exception {
    Path output = dir.resolve("output");
    Process process =
        Run.inOwnJvm(heap, "sql", "-w", dir.toString(), "-e", sql)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor()).as(Files.readString(output)).isZero();
    } finally {
      process.destroyForcibly();
    }
  }

  private Snapshot table() {
    return TableRef.of(dir.resolve("t").toString()).log().latest();
  }

  private static long rows(Snapshot table) {
    return table
        .files()
        .mapNonNull(file -> file.numRecords().orElseThrow() - file.deletedRecords())
        .toList()
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }
}
