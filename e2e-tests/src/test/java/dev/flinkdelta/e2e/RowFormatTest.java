package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.e2e.harness.EngineException;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Kernel;
import dev.flinkdelta.e2e.harness.Spark;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every other test compares engines by the text of their rows, so that text must agree. */
class RowFormatTest {
  private static final String ROW =
      """
      {"n":null,"i":1,"f":1.1,"nan":"NaN","d":"2.500","b":"MQ==","s":"é\\"","day":"2024-02-29",\
      "ts":"2024-03-10T01:00:00.000000Z","ntz":"1969-12-31T23:59:59.000001",\
      "a":[[1],[2,null]],"m":{"10.0":"b","5.0":"a"},"r":{"x":true}}""";

  @Test
  void sparkKernelAndFlinkSpellEveryTypeAlike(@TempDir Path table) {
    Spark.sql(
        """
        CREATE TABLE %s USING delta AS SELECT CAST(NULL AS INT) n, 1Y i, 1.1F f, double('NaN') nan,
          2.500 d, X'31' b, 'é"' s, DATE '2024-02-29' day, TIMESTAMP '2024-03-10 01:00:00' ts,
          TIMESTAMP_NTZ '1969-12-31 23:59:59.000001' ntz, array(array(1), array(2, NULL)) a,
          map(5D, 'a', 10D, 'b') m, named_struct('x', true) r"""
            .formatted(Spark.name(table)));
    String sameInFlink =
        """
        SELECT CAST(NULL AS INT) n, CAST(1 AS TINYINT) i, CAST(1.1 AS FLOAT) f, SQRT(-1) nan,
          2.500 d, X'31' b, 'é"' s, DATE '2024-02-29' `day`, TO_TIMESTAMP_LTZ(1710032400, 0) ts,
          TIMESTAMP '1969-12-31 23:59:59.000001' ntz, ARRAY[ARRAY[1], ARRAY[2, NULL]] a,
          MAP[5E0, 'a', 10E0, 'b'] m, CAST(ROW(true) AS ROW<x BOOLEAN>) r""";

    assertThat(Spark.read(table)).containsExactly(ROW);
    assertThat(Kernel.read(table)).containsExactly(ROW);
    assertThat(Flink.batch().sql(sameInFlink)).containsExactly(ROW);
    assertThat(Spark.schema(table)).contains("d DECIMAL(4,3)");
    assertThat(Spark.filesRead(table, "d = 2.5")).hasSize(1);
    assertThat(Spark.filesRead(table, "d > 3")).isEmpty();
    assertThat(Kernel.filesRead(table, "d", "=", "2.500")).hasSize(1);
    assertThat(Kernel.filesRead(table, "d", ">", "3.000")).isEmpty();
  }

  @Test
  void aFailureInSparkFailsTheTest(@TempDir Path empty) {
    assertThatThrownBy(() -> Spark.read(empty))
        .isInstanceOf(EngineException.class)
        .hasMessageContaining(empty.toString());
  }
}
