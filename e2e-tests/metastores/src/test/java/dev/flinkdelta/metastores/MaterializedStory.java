package dev.flinkdelta.metastores;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.Metastore;
import dev.flinkdelta.core.internal.metastore.Metastores;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.e2e.harness.Gateway;
import dev.flinkdelta.e2e.harness.Waits;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The life of a materialized table in a metastore, through Flink's SQL gateway. */
final class MaterializedStory {
  private MaterializedStory() {}

  /** Takes a function that gives the columns as the server's own client reads them. */
  static void run(
      Path folder,
      Map<String, String> catalog,
      String database,
      Function<ObjectName, List<String>> columns)
      throws Exception {
    ObjectName copy = new ObjectName(database, "m");
    try (Metastore metastore = Metastores.open(catalog);
        Gateway gateway = new Gateway(folder).useCatalog("lake", catalog)) {
      gateway.sql("USE " + database, "CREATE TABLE sales (id BIGINT, p STRING)");
      gateway.finish("INSERT INTO sales VALUES (1, 'a'), (2, 'b')");
      gateway.sql(
          "CREATE MATERIALIZED TABLE m FRESHNESS = INTERVAL '1' SECOND AS SELECT id FROM sales");
      TableRef table = ((Entry.Table) metastore.find(copy).orElseThrow()).table();
      Waits.awaitRows(table, 2);

      gateway.sql(
          "ALTER MATERIALIZED TABLE m SUSPEND",
          "ALTER MATERIALIZED TABLE m AS SELECT id, p FROM sales WHERE id > 1",
          "ALTER MATERIALIZED TABLE m RESUME");
      Waits.awaitRows(table, 1);

      assertThat(gateway.sql("SELECT * FROM m")).containsExactly("2,b");
      assertThat(columns.apply(copy)).containsExactly("id bigint", "p string");
      assertThat(gateway.sql("DROP MATERIALIZED TABLE m", "SHOW TABLES")).containsExactly("sales");
    }
  }
}
