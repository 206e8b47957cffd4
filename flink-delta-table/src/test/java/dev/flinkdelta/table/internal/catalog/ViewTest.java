package dev.flinkdelta.table.internal.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class ViewTest extends CatalogTestBase {
  @Test
  void aViewFindsItsTablesUnderAnotherCatalogName() throws IOException {
    String other =
        "CREATE CATALOG other WITH ('type' = 'delta', 'warehouse' = %s)"
            .formatted(SqlSession.literal(outside));
    sql.run(
        other,
        "CREATE TABLE t AS SELECT 1 AS id",
        "CREATE TABLE other.`default`.t AS SELECT 2 AS id",
        "CREATE VIEW v AS SELECT lake.id, '`lake`.`default`.`t`' AS s FROM t AS lake",
        "CREATE VIEW w AS SELECT v.id, s, o.id AS theirs FROM v, other.`default`.t o",
        "CREATE VIEW named AS SELECT * FROM lake.`default`.t",
        "CREATE VIEW theirs AS SELECT * FROM other.`default`.t");
    SqlSession renamed =
        SqlSession.batch()
            .run(
                other,
                "CREATE CATALOG `my pond` WITH ('type' = 'delta', 'warehouse' = %s)"
                    .formatted(SqlSession.literal(warehouse)),
                "USE CATALOG `my pond`");
    String query = "SELECT * FROM w, theirs";
    String rows = "1, `lake`.`default`.`t`, 2, 2";

    assertThat(renamed.query(query)).containsExactly(rows);
    assertThat(renamed.query("SELECT * FROM named")).containsExactly("1");

    // Release 0.1.0 stored the same files, but for the catalog's name.
    for (String view : List.of("v", "w", "theirs", "named")) {
      Path file = warehouse.resolve(view).resolve("_flink_table.json");
      JsonNode json = Json.parse(Files.readString(file));
      assertThat(json.withObjectProperty("properties").remove(ViewQueries.CATALOG)).isNotNull();
      Files.writeString(file, Json.write(json));
    }
    assertThat(renamed.query(query)).containsExactly(rows);
    assertThatThrownBy(() -> renamed.query("SELECT * FROM named")).hasStackTraceContaining("lake");
  }
}
