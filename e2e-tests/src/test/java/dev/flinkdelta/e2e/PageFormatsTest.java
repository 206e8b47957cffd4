package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Spark and Kernel read our delta encodings and Bloom filters, also where they skip pages. */
class PageFormatsTest {
  private static final String ROWS =
"""
SELECT id, CAST(id * 7 - 2147000000 AS INT) AS small, CAST(id * 1.01 AS DECIMAL(12, 2)) AS amount,
  timestamp_micros(id * 1001) AS ts, date_add(DATE '1900-01-01', CAST(id AS INT)) AS born, md5(CAST(id AS STRING)) AS code,
  IF(id % 11 = 0, NULL, concat('https://example.com/', repeat('é', id % 3), sha1(CAST(id AS STRING)))) AS url,
  array(id * 3, NULL, id * 3 + 1) AS parts FROM range(45000)""";

  @Test
  void everyEngineReadsWhatWentIn(@TempDir Path dir) {
    Path plain = dir.resolve("plain");
    Path packed = dir.resolve("packed");
    Spark.sql("CREATE TABLE " + Spark.name(plain) + " USING DELTA AS " + ROWS);
    Flink flink = Flink.batch().set("parallelism.default", "1");
    flink.sql(
"""
CREATE TABLE t WITH ('table-path' = '%s', 'delta.parquet.compression.codec' = 'zstd',
  'delta.columnMapping.mode' = 'name', 'parquet.bloom.filter.columns' = 'code, id')
AS SELECT * FROM %s"""
            .formatted(packed, Spark.name(plain)));

    List<String> expected = Spark.read(plain).stream().sorted().toList();
    assertThat(Spark.read(packed).stream().sorted().toList()).isEqualTo(expected);
    assertThat(Kernel.read(packed).stream().sorted().toList()).isEqualTo(expected);
    // The code is the MD5 of "1".
    for (String filter :
        List.of(
            "id BETWEEN 30001 AND 30020 OR id = 44999",
            "code = 'c4ca4238a0b923820dcc509a6f75849b'")) {
      String query = "SELECT * FROM %s WHERE " + filter;
      List<String> rows = Spark.sql(query.formatted(Spark.name(plain)));
      assertThat(Spark.sql(query.formatted(Spark.name(packed))))
          .isNotEmpty()
          .hasSameElementsAs(rows);
      assertThat(flink.sql(query.formatted("t"))).containsExactlyInAnyOrderElementsOf(rows);
    }

    flink.sql("ALTER TABLE t RENAME COLUMN code TO hash");
    assertThat(
            Spark.sql(
                    "SHOW TBLPROPERTIES "
                        + Spark.name(packed)
                        + " ('parquet.bloom.filter.columns')")
                .get(0))
        .contains("hash")
        .doesNotContain("code");
    assertThatThrownBy(
            () -> flink.sql("ALTER TABLE t SET ('parquet.bloom.filter.columns' = 'amount')"))
        .hasStackTraceContaining("names `amount`, which is not a string, binary or integer column");
  }
}
