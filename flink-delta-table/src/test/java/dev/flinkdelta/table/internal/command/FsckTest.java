package dev.flinkdelta.table.internal.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.verify.Verification;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.table.DeltaTable;
import dev.flinkdelta.table.testing.CatalogTestBase;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** FSCK REPAIR TABLE, and the verification that finds what it must repair. */
class FsckTest extends CatalogTestBase {
  private Path table;

  @BeforeEach
  void fill() {
    table = warehouse.resolve("t");
    sql.run(
        "CREATE TABLE t (id INT, p STRING) PARTITIONED BY (p) WITH ('delta.enableDeletionVectors' = 'true', 'delta.enableRowTracking' = 'true', 'sink.parallelism' = '1')",
        "INSERT INTO t VALUES (1, 'a%'), (2, 'b'), (3, 'b'), (4, 'c')",
        "DELETE FROM t WHERE id = 2");
  }

  @Test
  void takesOutMissingFilesAndAsksAboutMissingVectors() throws IOException {
    assertThat(sql.rows("FSCK REPAIR TABLE t")).isEmpty();
    Path data = file("p=a%25", "*.parquet");
    Files.delete(data);

    assertThat(problems()).containsExactly("MISSING_DATA " + data + " is missing.");
    assertThat(sql.query("fsck repair table t dry run;"))
        .containsExactly(data + ", true, null, false");
    assertThat(latest("t").version()).isEqualTo(2);
    assertThat(sql.rows("FSCK REPAIR TABLE t")).hasSize(1);
    assertThat(problems()).isEmpty();

    Path vector = file("", "*.bin");
    Files.delete(vector);
    assertThat(problems()).containsExactly("MISSING_VECTOR " + vector + " is missing.");
    assertRefused("FSCK REPAIR TABLE t", vector.toString(), "keep-rows", "remove-file");
    sql.set(Fsck.MISSING_VECTORS, "drop");
    assertRefused("FSCK REPAIR TABLE t", "but must be");
    sql.set(Fsck.MISSING_VECTORS, "keep-rows");
    DeltaTable.forName(sql.env(), "t").fsck(false);
    assertThat(sql.query("SELECT id FROM t")).containsExactlyInAnyOrder("2", "3", "4");
    assertThat(latest("t").log().commit(4).info().operation()).isEqualTo("FSCK");
  }

  @Test
  void verificationFindsDamageOfEveryKind() throws IOException {
    sql.run("CALL sys.checkpoint('t')");
    Path cut = file("p=c", "*.parquet");
    Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 20));
    Path zeroed = file("p=a%25", "*.parquet");
    Files.write(zeroed, new byte[(int) Files.size(zeroed)]);
    Path vector = file("", "*.bin");
    byte[] bytes = Files.readAllBytes(vector);
    bytes[bytes.length - 6] ^= 1;
    Files.write(vector, bytes);
    Files.delete(file("_delta_log", "*01.json"));

    assertThat(problems())
        .hasSize(4)
        .anyMatch(text -> text.startsWith("DAMAGED_DATA " + cut) && text.contains("20 bytes"))
        .anyMatch(text -> text.startsWith("DAMAGED_DATA " + zeroed))
        .anyMatch(text -> text.startsWith("DAMAGED_VECTOR") && text.contains("checksum"))
        .anyMatch(text -> text.startsWith("LOG") && text.endsWith("01.json is missing."));

    Files.writeString(file("_delta_log", "*.checkpoint.parquet"), "not Parquet");
    Files.writeString(file("_delta_log", "*02.json"), "{\"add\":");
    assertThat(problems())
        .hasSize(3)
        .allMatch(text -> text.startsWith("LOG"))
        .anyMatch(text -> text.contains("checkpoint.parquet"));
  }

  @Test
  void aStoreThatDoesNotAnswerHasLostNothing() {
    AtomicReference<FaultyStorage.Call> failing = new AtomicReference<>(FaultyStorage.Call.STAT);
    String path =
        FaultyStorage.at(
            table,
            (call, file) -> {
              if (call == failing.get() && file.name().startsWith("part-")) {
                throw new IOException("connection reset");
              }
            });

    assertRefused("FSCK REPAIR TABLE delta.`" + path + "`", "failed to answer", "connection reset");
    failing.set(FaultyStorage.Call.OPEN);
    assertThatThrownBy(() -> Verification.of(TableRef.of(path)))
        .hasMessageContaining("failed to answer");
    assertThat(latest("t").version()).isEqualTo(2);
  }

  @Test
  void aShallowCloneLosesOnlyFilesWhoseTableCanBeSeen() throws IOException {
    sql.run("CREATE TABLE c SHALLOW CLONE t");
    Files.move(table, outside.resolve("unmounted"));
    assertRefused("FSCK REPAIR TABLE c", "out of reach");
    Files.move(outside.resolve("unmounted"), table);

    Files.delete(file("p=c", "*.parquet"));
    Files.delete(file("", "*.bin"));
    assertThat(sql.set(Fsck.MISSING_VECTORS, "remove-file").rows("FSCK REPAIR TABLE c")).hasSize(2);
    assertThat(sql.query("SELECT id FROM c")).containsExactly("1");
  }

  private List<String> problems() {
    return Verification.of(TableRef.of(table.toString())).problems().stream()
        .map(problem -> problem.kind() + " " + problem.text())
        .toList();
  }

  private Path file(String folder, String pattern) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(table.resolve(folder), pattern)) {
      return files.iterator().next();
    }
  }
}
