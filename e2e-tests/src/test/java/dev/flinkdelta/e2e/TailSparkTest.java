package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.internal.json.JsonRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TailSparkTest {
  private static final int BATCH = 100;

  @Test
  void aTailSeesEachRowThatSparkAppendsOnceAcrossItsCheckpointsAndCompaction(@TempDir Path table)
      throws Exception {
    String name = Spark.name(table);
    Spark.sql(
        "CREATE TABLE %s USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.checkpointInterval = 2) AS %s"
            .formatted(name, batch(0)));
    List<String> seen = new ArrayList<>();

    String query = "SELECT * FROM " + name + " /*+ OPTIONS('updateCheckIntervalMillis' = '20') */";
    try (CloseableIterator<Row> tail = Flink.streaming().start(query).collect()) {
      take(tail, seen);
      Spark.sql("INSERT INTO " + name + " " + batch(1));
      take(tail, seen);
      Spark.sql("OPTIMIZE " + name, "INSERT INTO " + name + " " + batch(2));
      take(tail, seen);
    }

    assertThat(seen).containsExactlyInAnyOrderElementsOf(Spark.read(table));
  }

  private static String batch(int number) {
    return "SELECT id, timestamp_micros(id) ts, array(id / 2) halves, id %% 2 p FROM range(%d, %d, 1, 1)"
        .formatted(number * BATCH, (number + 1) * BATCH);
  }

  private static void take(CloseableIterator<Row> tail, List<String> seen) {
    for (int i = 0; i < BATCH; i++) {
      seen.add(JsonRows.format(tail.next()));
    }
  }
}
