package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark and Kernel judge clones, repairs and manifests. */
class CloneSparkTest {
  private final Flink flink = Flink.batch();

  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(strings = {"SHALLOW", "DEEP"})
  @Tag("slow")
  void sparkReadsAndWritesOurCloneOfItsTable(String kind) {
    Path source = dir.resolve("the source+é");
    Path clone = dir.resolve("clone");
    String from = Spark.name(source);
    String to = Spark.name(clone);
    Spark.sql(
        """
        CREATE TABLE %s (id BIGINT, `a b` STRING, p STRING) USING delta PARTITIONED BY (p)
        TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableRowTracking = true,
          delta.columnMapping.mode = 'name')"""
            .formatted(from),
        "INSERT INTO "
            + from
            + " SELECT id, 'v', if(id % 2 = 0, 'a b/c:d%+', NULL) FROM range(0, 20, 1, 1)",
        "ALTER TABLE " + from + " SET TBLPROPERTIES (delta.enableInCommitTimestamps = true)",
        "UPDATE " + from + " SET `a b` = 'w' WHERE id > 15",
        "DELETE FROM " + from + " WHERE id < 10");

    flink.sql("CREATE TABLE %s %s CLONE %s VERSION AS OF 3".formatted(to, kind, from));

    List<String> rows = Spark.read(source, 3);
    assertThat(Spark.read(clone)).hasSize(20).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(Kernel.read(clone)).containsExactlyInAnyOrderElementsOf(rows);
    flink.sql("DELETE FROM " + to + " WHERE id = 0");
    assertThat(
            Spark.sql(
                "INSERT INTO " + to + " SELECT id, 'new', 'q' FROM range(20, 40, 1, 1)",
                "DELETE FROM " + to + " WHERE id = 1",
                "SELECT count(*) n, count(DISTINCT _metadata.row_id) ids FROM " + to))
        .containsExactly("{\"n\":38,\"ids\":38}");
    assertThat(flink.read(clone)).containsExactlyInAnyOrderElementsOf(Spark.read(clone));
  }

  @Test
  void weChangeRepairAndCopySparksShallowClone() throws IOException {
    Path source = dir.resolve("a source");
    Path clone = dir.resolve("clone");
    Path copy = dir.resolve("copy");
    String from = Spark.name(source);
    String to = Spark.name(clone);
    Spark.sql(
        "CREATE TABLE %s USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.enableDeletionVectors = true) AS SELECT id, element_at(array('x%%20é', 'z', 'lost'), int(id %% 3) + 1) p FROM range(0, 12, 1, 1)"
            .formatted(from),
        "DELETE FROM " + from + " WHERE id = 0",
        "CREATE TABLE " + to + " SHALLOW CLONE " + from);
    FileUtils.deleteDirectory(source.resolve("p=lost").toFile());

    flink.sql(
        "FSCK REPAIR TABLE " + to,
        "UPDATE " + to + " SET id = -id WHERE id IN (1, 3)",
        "CREATE TABLE " + Spark.name(copy) + " CLONE " + to,
        "OPTIMIZE " + to,
        "VACUUM " + to + " RETAIN 0 HOURS FORCE");

    List<String> expected =
        Spark.sql("SELECT if(id IN (1, 3), -id, id) id, p FROM " + from + " WHERE p <> 'lost'");
    assertThat(Spark.read(clone)).hasSize(7).containsExactlyInAnyOrderElementsOf(expected);
    FileUtils.deleteDirectory(source.toFile());
    assertThat(Spark.read(copy)).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(Spark.sql("DELETE FROM " + Spark.name(copy) + " WHERE id = 6"))
        .containsExactly("{\"num_affected_rows\":1}");
  }

  @Test
  @Tag("slow")
  void aCloneKeepsClusteringAndIdentityMarks() {
    String from = Spark.name(dir.resolve("source"));
    String to = Spark.name(dir.resolve("clone"));
    Spark.sql(
        "CREATE TABLE "
            + from
            + " (id BIGINT GENERATED ALWAYS AS IDENTITY, v INT) USING delta CLUSTER BY (v)",
        "INSERT INTO " + from + " (v) VALUES (1)");

    flink.sql("CREATE TABLE " + to + " SHALLOW CLONE " + from);
    Spark.sql("INSERT INTO " + to + " (v) VALUES (2)");
    flink.sql("REPLACE TABLE " + to + " DEEP CLONE " + from);

    assertThat(Spark.sql("DESCRIBE DETAIL " + to).get(0)).contains("\"clusteringColumns\":[\"v\"]");
    assertThat(
            Spark.sql(
                "INSERT INTO " + to + " (v) VALUES (3)", "OPTIMIZE " + to, "SELECT * FROM " + to))
        .containsExactlyInAnyOrder("{\"id\":1,\"v\":1}", "{\"id\":3,\"v\":3}");
  }

  @Test
  void ourManifestsAreSparks() throws IOException {
    String name = Spark.name(dir);
    Spark.sql(
        """
        CREATE TABLE %s (id INT, p STRING, d DATE) USING delta PARTITIONED BY (p, d)
        TBLPROPERTIES (delta.compatibility.symlinkFormatManifest.enabled = true)"""
            .formatted(name),
        "INSERT INTO " + name + " VALUES (1, 'gone', NULL), (2, 'a b/c:%', DATE '2024-01-02')");

    flink.sql(
        "DELETE FROM " + name + " WHERE id = 1",
        "INSERT INTO " + name + " VALUES (3, 'a b/c:%', DATE '2024-01-02'), (4, NULL, NULL)");
    Map<Path, Set<String>> kept = takeManifests();
    flink.sql("GENERATE symlink_format_manifest FOR TABLE " + name);
    Map<Path, Set<String>> generated = takeManifests();
    Spark.sql("GENERATE symlink_format_manifest FOR TABLE " + name);

    assertThat(takeManifests()).hasSize(2).isEqualTo(kept).isEqualTo(generated);
  }

  @Test
  void parquetFilesAreClonedOrConvertedAsAStreamsLogNamesThem() throws IOException {
    Path folder = dir.resolve("a folder");
    Path clone = dir.resolve("clone");
    Spark.sql(
        "INSERT OVERWRITE DIRECTORY '"
            + folder
            + "' USING parquet SELECT id FROM range(0, 3, 1, 3)");
    List<Path> files;
    try (Stream<Path> listed = Files.list(folder)) {
      files = listed.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
    Path log = Files.createDirectory(folder.resolve("_spark_metadata"));
    String entry =
        "v1\n{\"path\":\"%s\",\"size\":%d,\"isDir\":false,\"modificationTime\":1,\"blockReplication\":1,\"blockSize\":1,\"action\":\"add\"}";
    for (int batch = 0; batch < 2; batch++) {
      Files.writeString(
          log.resolve(String.valueOf(batch)),
          entry.formatted(files.get(batch).toUri(), Files.size(files.get(batch))));
    }
    List<String> committed = Spark.sql("SELECT * FROM parquet.`" + folder + "`");

    flink.sql(
        "CREATE TABLE " + Spark.name(clone) + " SHALLOW CLONE parquet.`" + folder + "`",
        "CONVERT TO DELTA parquet.`" + folder + "` NO STATISTICS");

    assertThat(Spark.read(clone)).hasSize(2).containsExactlyInAnyOrderElementsOf(committed);
    assertThat(Spark.read(folder)).containsExactlyInAnyOrderElementsOf(committed);
    assertThat(Spark.filesRead(folder, "id = 0")).hasSize(2);
  }

  private Map<Path, Set<String>> takeManifests() throws IOException {
    Path root = dir.resolve("_symlink_format_manifest");
    Map<Path, Set<String>> manifests = new HashMap<>();
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(file -> file.endsWith("manifest")).toList()) {
        manifests.put(root.relativize(file), Set.copyOf(Files.readAllLines(file)));
      }
    }
    FileUtils.deleteDirectory(root.toFile());
    return manifests;
  }
}
