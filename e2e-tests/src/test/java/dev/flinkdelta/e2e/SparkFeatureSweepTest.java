package dev.flinkdelta.e2e;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.testing.TableTexts;
import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark makes a table, we run every kind of statement on it, and Spark reads and writes again. */
@Tag("slow")
class SparkFeatureSweepTest {
  private static final String ROWS = "SELECT id, v FROM $t";
  private static final String ROW_IDS = "SELECT id, _metadata.row_id FROM $t WHERE id IN (1, 2, 4)";
  private static final String INSERT = "INSERT INTO $t (id, v, p) VALUES (10, 'new', 0)";
  private static final List<String> CHANGING_ROWS =
      List.of(
          "UPDATE $t SET v = 'updated' WHERE id = 2",
          "DELETE FROM $t WHERE id = 3",
          "MERGE INTO $t t USING (VALUES (4), (11)) AS s (id) ON t.id = s.id WHEN MATCHED THEN UPDATE SET v = 'merged'"
              + " WHEN NOT MATCHED THEN INSERT (id, v, p) VALUES (s.id, 'merged', 1)");
  private static final String OVERWRITE = "INSERT OVERWRITE $t (id, v, p) VALUES (20, 'only', 1)";
  private static final List<String> KEEPING_ROWS =
      List.of(
          "ALTER TABLE $t ADD COLUMNS (extra STRING)",
          "ALTER TABLE $t SET TBLPROPERTIES ('owner.team' = 'b')",
          "OPTIMIZE $t",
          "CALL sys.checkpoint('$path')",
          "VACUUM $t");

  private final Flink flink = Flink.batch();
  @TempDir Path table;

  static IntStream seeds() {
    return IntStream.range(Integer.getInteger("firstSeed", 0), Integer.getInteger("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyStatementWorksAndSparkGoesOn(int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    sweep(SparkTable.of(seed, random), random);
  }

  @Test
  void soItIsWithTheOldestProtocolAndManifests() {
    sweep(
        new SparkTable(
            List.of(
                SparkTable.set(
                    "compatibility.symlinkFormatManifest.enabled=true;dataSkippingStatsColumns=v;minWriterVersion=2"))),
        new Random(0));
  }

  private void sweep(SparkTable definition, Random random) {
    spark(definition.statements());
    Snapshot made = latest();
    boolean tracked = TableProperties.ROW_TRACKING.get(made.metadata());
    List<String> rowIds = tracked ? spark(List.of(ROW_IDS)) : List.of();
    List<String> statements =
        Stream.of(List.of(INSERT), CHANGING_ROWS, KEEPING_ROWS)
            .flatMap(List::stream)
            .collect(toCollection(ArrayList::new));
    Collections.shuffle(statements, random);
    statements.forEach(this::flink);
    String story = definition.statements() + " " + statements;
    List<String> changed =
        rows("1 spark, 2 updated, 4 merged, 5 spark, 6 spark, 10 new, 11 merged");
    assertThat(spark(List.of(ROWS))).as(story).containsExactlyInAnyOrderElementsOf(changed);

    long version = latest().version();
    flink(OVERWRITE);
    assertThat(flink(ROWS)).as(story).isEqualTo(rows("20 only"));
    flink("RESTORE TABLE $t TO VERSION AS OF " + version);
    flink("CALL sys.checkpoint('$path')");
    flink("VACUUM $t RETAIN 0 HOURS FORCE");
    Snapshot ours = latest();
    assertThat(ours.protocol()).as(story).isEqualTo(made.protocol());
    assertThat(ours.domain(DomainMetadata.CLUSTERING))
        .isEqualTo(made.domain(DomainMetadata.CLUSTERING));
    assertThat(ours.schema().fields()).as(story).containsAll(made.schema().fields());
    assertThat(ours.metadata().configuration())
        .as(story)
        .containsAllEntriesOf(
            made.metadata()
                .withProperty(TableProperties.MAX_COLUMN_ID.key(), null)
                .configuration());

    if (tracked) {
      assertThat(spark(List.of(ROW_IDS))).as(story).containsExactlyInAnyOrderElementsOf(rowIds);
    }
    assertThat(
            spark(
                List.of(
                    "UPDATE $t SET v = 'again' WHERE id = 10",
                    "INSERT INTO $t (id, v, p) VALUES (30, 'again', 0)",
                    ROWS)))
        .as(story)
        .containsExactlyInAnyOrderElementsOf(flink(ROWS))
        .containsExactlyInAnyOrderElementsOf(
            rows("1 spark, 2 updated, 4 merged, 5 spark, 6 spark, 10 again, 11 merged, 30 again"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"icebergCompatV1", "materializePartitionColumns", "icebergCompatV3"})
  void anUnknownFeatureOfWritersIsRefusedByName(String feature) throws IOException {
    spark(
        new SparkTable(List.of(SparkTable.set("feature." + feature + "=supported"))).statements());
    assertThat(flink(ROWS)).hasSize(6);
    assertRefused(
        feature,
        Stream.of(
                List.of(INSERT, OVERWRITE, "RESTORE TABLE $t TO VERSION AS OF 0"),
                CHANGING_ROWS,
                KEEPING_ROWS)
            .flatMap(List::stream)
            .toList());
  }

  @Test
  void anUnknownFeatureOfReadersIsRefusedByName() throws IOException {
    String feature = "geospatial";
    spark(
        new SparkTable(List.of(SparkTable.set("feature." + feature + "=supported"))).statements());
    assertRefused(
        feature,
        Stream.of(
                List.of(ROWS, INSERT, OVERWRITE, "RESTORE TABLE $t TO VERSION AS OF 0"),
                CHANGING_ROWS,
                KEEPING_ROWS)
            .flatMap(List::stream)
            .toList());
  }

  @Test
  void anAppendOnlyTableLosesNoRow() throws IOException {
    spark(new SparkTable(List.of(SparkTable.set("appendOnly=true"))).statements());
    assertRefused("append-only", CHANGING_ROWS);
    assertRefused("append-only", List.of(OVERWRITE, "RESTORE TABLE $t TO VERSION AS OF 0"));
    flink(INSERT);
    KEEPING_ROWS.forEach(this::flink);
    assertThat(spark(List.of(INSERT, ROWS))).hasSize(8);
  }

  @Test
  void sparkStillSeesItsUserDefinedTypeAfterOurChanges() throws IOException {
    String point =
        "{\"type\":\"udt\",\"pyClass\":\"m.PointUDT\",\"serializedClass\":\"AA==\",\"sqlType\":{\"type\":\"struct\",\"fields\":"
            + "[{\"name\":\"x\",\"type\":\"integer\",\"nullable\":true,\"metadata\":{}}]}}";
    Transaction.create(
            TableRef.of(table.toString()).log(),
            Metadata.create(TableTexts.schema("id integer; u " + point), List.of(), Map.of()))
        .commit();
    flink("INSERT INTO $t SELECT 1, ROW(5)");
    flink("ALTER TABLE $t SET ('delta.columnMapping.mode' = 'name')");
    flink("ALTER TABLE $t RENAME COLUMN u TO point");
    flink("ALTER TABLE $t ADD (v STRING)");
    flink("UPDATE $t SET v = 'ours'");
    flink("CALL sys.checkpoint('$path')");
    spark(List.of("INSERT INTO $t SELECT 2, point, 'spark' FROM $t"));
    assertThat(SchemaJson.write(latest().schema())).contains(point);
    assertThat(flink("SELECT t.point.x FROM $t t")).containsExactly("{\"x\":5}", "{\"x\":5}");
  }

  private void assertRefused(String name, List<String> statements) throws IOException {
    List<Path> before = files();
    for (String statement : statements) {
      assertThatThrownBy(() -> flink(statement), "%s", statement).hasStackTraceContaining(name);
      assertThat(files()).as(statement).isEqualTo(before);
    }
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.walk(table)) {
      return files.sorted().toList();
    }
  }

  private Snapshot latest() {
    return TableRef.of(table.toString()).log().latest();
  }

  private static List<String> rows(String text) {
    return Stream.of(text.split(", "))
        .map(row -> "{\"id\":" + row.replace(" ", ",\"v\":\"") + "\"}")
        .toList();
  }

  private List<String> flink(String statement) {
    return flink.sql(statement.replace("$t", Spark.name(table)).replace("$path", table.toString()));
  }

  private List<String> spark(List<String> statements) {
    return Spark.sql(
        statements.stream().map(s -> s.replace("$t", Spark.name(table))).toArray(String[]::new));
  }
}
