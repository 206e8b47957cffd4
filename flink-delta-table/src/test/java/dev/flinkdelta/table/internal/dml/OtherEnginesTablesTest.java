package dev.flinkdelta.table.internal.dml;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.table.testing.CatalogTestBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Changing rows of tables that have what our own DDL and writer do not make. */
class OtherEnginesTablesTest extends CatalogTestBase {
  @Test
  void updatesMergesAndUpsertsComputeGeneratedColumnsAndMeetConstraints() {
    StructType schema =
        StructType.of(
            new StructField("id", PrimitiveType.INTEGER, false),
            new StructField("qty", PrimitiveType.INTEGER, true)
                .withMetadataText(StructField.CURRENT_DEFAULT, "5"),
            new StructField("twice", PrimitiveType.INTEGER, true)
                .withMetadataText(StructField.GENERATION_EXPRESSION, "qty * 2"));
    Map<String, String> properties =
        Map.of(
            "delta.constraints.small", "twice < 100",
            "delta.enableChangeDataFeed", "true");
    Transaction.create(
            TableRef.of(warehouse.resolve("t").toString()).log(),
            PrimaryKeys.define(
                Metadata.create(schema, List.of("twice"), properties), List.of("id")))
        .commit();
    String merge = "MERGE INTO t USING (VALUES (3, %d), (4, 0)) s (id, qty) ON t.id = s.id + 0 ";

    sql.run(
        "INSERT INTO t (id, qty) VALUES (1, 1), (2, 1), (3, 1)",
        "INSERT INTO t (id, qty) VALUES (1, 10)",
        "UPDATE t SET qty = 20 WHERE id = 2",
        merge.formatted(30)
            + "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT (id) VALUES (id)");

    assertRefused("INSERT INTO t (id, qty) VALUES (1, 50)", "`small`");
    assertRefused("UPDATE t SET twice = 0", "`twice` is qty * 2");
    assertRefused(merge.formatted(50) + "WHEN MATCHED THEN UPDATE SET *", "`small`");
    assertThat(sql.query("SELECT * FROM t"))
        .containsExactlyInAnyOrder("1, 10, 20", "2, 20, 40", "3, 30, 60", "4, 5, 10");
    assertThat(
            sql.query(
                "SELECT id, twice FROM table_changes('t', 2) WHERE _change_type = 'update_postimage'"))
        .containsExactlyInAnyOrder("1, 20", "2, 40", "3, 60");
  }

  @Test
  void aPartitionTimestampWithoutAZoneKeepsItsValueInTheSessionsZone() throws IOException {
    String time = "2024-01-01 10:00:00";
    sql.run(
        "CREATE TABLE t (id INT, ts TIMESTAMP_LTZ(0), v INT, PRIMARY KEY (id, ts) NOT ENFORCED) PARTITIONED BY (ts) WITH ('delta.enableChangeDataFeed' = 'true')",
        "INSERT INTO t VALUES (1, '%1$s', 0), (2, '%1$s', 0), (3, '%1$s', 0), (4, '%1$s', 0)"
            .formatted(time));
    Path commit = Path.of(latest("t").log().commitFile(1).path());
    String written = Files.readString(commit);
    assertThat(written).contains("2024-01-01T10:00:00.000000Z");
    // As older writers spell it, in files that promise no range of keys.
    Files.writeString(
        commit, written.replace("2024-01-01T10:00:00.000000Z", time).replace("keyRange", "other"));

    sql.set("table.local-time-zone", "Pacific/Marquesas")
        .run(
            "UPDATE t SET v = 1 WHERE id = 1",
            "OPTIMIZE t",
            "INSERT INTO t VALUES (2, '%s', 2)".formatted(time));

    assertThat(sql.query("SELECT id, v FROM t WHERE CAST(ts AS STRING) = '" + time + "'"))
        .containsExactlyInAnyOrder("1, 1", "2, 2", "3, 0", "4, 0");
    assertThat(sql.query("SELECT DISTINCT CAST(ts AS STRING) FROM table_changes('t', 2)"))
        .containsExactly(time + ".000000");
  }
}
