package dev.flinkdelta.sink;

import static dev.flinkdelta.sink.testing.Events.row;
import static dev.flinkdelta.sink.testing.Events.type;
import static dev.flinkdelta.sink.testing.Feed.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Table;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class EnforcementTest {
  @TempDir Path folder;
  private Table table;
  private Table dead;

  @BeforeEach
  void nameTables() {
    table = Table.in(folder);
    dead = new Table(folder.resolve("dead").toString());
  }

  private static StructType schema(String columns) {
    return FlinkTypes.toDelta(type(columns));
  }

  private static StructType with(StructType schema, String column, String key, String text) {
    return Types.mapFields(
        schema, f -> f.name().equals(column) ? f.withMetadataText(key, text) : f);
  }

  private void write(String columns, RowData... rows) throws Exception {
    Events.write(type(columns), DeltaSink.forRowData(table.path(), type(columns)), rows);
  }

  private void writeWithDeadLetters(String columns, RowData... rows) throws Exception {
    RowType type = type(columns);
    Events.write(
        type,
        DeltaSink.forRowData(table.path(), type).option("sink.dead-letter-path", dead.path()),
        rows);
  }

  @Test
  void aSchemaThatDoesNotFitIsRefusedWithEveryDifferenceAndNothingIsWritten() {
    table.create(schema("id BIGINT NOT NULL, qty INT, s ROW<a INT>"), List.of(), Map.of());

    assertThatThrownBy(() -> write("qty STRING, extra INT, s ROW<a BIGINT, b INT>"))
        .hasMessageContainingAll(
            table.path() + " (version 0)",
            "`qty` is STRING in the job but INT in the table",
            "`extra` is in the job but not in the table",
            "`s.a` is BIGINT in the job but INT",
            "`s.b` is in the job",
            "`id` is NOT NULL in the table");
    assertThat(Path.of(table.path()).toFile().list()).containsExactly("_delta_log");
  }

  @Test
  void anotherPartitioningIsRefused() {
    table.create(FlinkTypes.toDelta(Events.TYPE), List.of(), Map.of());

    assertThatThrownBy(() -> Events.write(Events.TYPE, Events.sink(table).partitionBy("part")))
        .hasMessageContaining("partitions by [part], but the table by []");
  }

  @Test
  void missingNullableColumnsAreNullAndNarrowerOnesAreWidened() throws Exception {
    table.create(
        schema("id BIGINT, note STRING"),
        List.of(),
        Map.of("delta.constraints.c", "id + 2147483647 > 0"));
    write("id INT", row(7));

    assertThat(table.json()).containsExactly("{'id':7,'note':null}");
  }

  @Test
  void aBadRowFailsTheJobAndCommitsNothing() {
    table.create(schema("id BIGINT NOT NULL"), List.of(), Map.of());

    assertThatThrownBy(() -> write("id BIGINT", row(1L), row((Object) null)))
        .hasStackTraceContaining("`id` is NULL, but the table declares it NOT NULL")
        .hasStackTraceContaining("'sink.dead-letter-path'");
    assertThat(table.version()).isZero();
  }

  @Test
  void everyKindOfBadRowBecomesADeadLetterWithItsReason() throws Exception {
    StructType schema =
        schema(
            "id BIGINT, s ROW<a INT NOT NULL>, l ARRAY<INT NOT NULL>, m MAP<INT, INT>, code STRING");
    schema = with(schema, "code", "__CHAR_VARCHAR_TYPE_STRING", "varchar(2)");
    schema =
        with(schema, "id", StructField.INVARIANTS, "{\"expression\":{\"expression\":\"id <> 9\"}}");
    table.create(schema, List.of(), Map.of("delta.constraints.ratio", "100 / id > 1"));

    writeWithDeadLetters(
        "id BIGINT, s ROW<a INT>, l ARRAY<INT>, m MAP<INT, INT>, code STRING",
        row(1L, null, null, null, "😀😀"),
        row(2L, row((Object) null), null, null, null),
        row(3L, null, new GenericArrayData(new Integer[] {1, null}), null, null),
        row(4L, null, null, new GenericMapData(Collections.singletonMap(null, 1)), null),
        row(5L, null, null, null, "abc"),
        row(500L, null, null, null, null),
        row(null, null, null, null, null),
        row(0L, null, null, null, null),
        row(9L, null, null, null, null));

    assertThat(table.ids()).containsExactly(1L);
    assertThat(dead.column("reason"))
        .satisfiesExactly(
            reason -> assertThat(reason).contains("`s.a` is NULL"),
            reason -> assertThat(reason).contains("`l.element` is NULL"),
            reason -> assertThat(reason).contains("`m.key` is NULL"),
            reason -> assertThat(reason).contains("`code` is longer than its 2"),
            reason -> assertThat(reason).contains("violates the constraint `ratio` (100 / id > 1)"),
            reason -> assertThat(reason).contains("violates the constraint `ratio`"),
            reason -> assertThat(reason).contains("`ratio`", "fails on it"),
            reason -> assertThat(reason).contains("violates the invariant of `id`"));
    assertThat(dead.column("record").get(1))
        .isEqualTo("{\"id\":3,\"s\":null,\"l\":[1,null],\"m\":null,\"code\":null}");
    assertThat(dead.column("table_path")).containsOnly(table.path());
  }

  @Test
  void generatedColumnsAndDefaultsAreFilledAndGivenValuesMustAgree() throws Exception {
    StructType schema = schema("id BIGINT, qty INT NOT NULL, total BIGINT, bucket INT");
    schema = with(schema, "qty", StructField.CURRENT_DEFAULT, "2 + 1");
    schema = with(schema, "total", StructField.GENERATION_EXPRESSION, "id * qty");
    schema = with(schema, "bucket", StructField.GENERATION_EXPRESSION, "CAST(id % 2 AS INT)");
    table.create(schema, List.of("bucket"), Map.of("delta.constraints.c", "total < 100"));

    writeWithDeadLetters(
        "total INT, id BIGINT", row(null, 5L), row(18, 6L), row(1, 7L), row(null, 50L));

    assertThat(table.json())
        .containsExactlyInAnyOrder(
            "{'id':5,'qty':3,'total':15,'bucket':1}", "{'id':6,'qty':3,'total':18,'bucket':0}");
    assertThat(dead.column("reason"))
        .containsExactly(
            "`total` is id * qty, but the row gives it another value",
            "it violates the constraint `c` (total < 100)");
  }

  @Test
  void aRuleThatCannotBeEvaluatedRefusesTheWriteByName() throws Exception {
    StructType schema = schema("id BIGINT, x BIGINT");
    table.create(schema, List.of(), Map.of("delta.constraints.odd", "my_udf(id) > 0"));
    assertThatThrownBy(() -> write("id BIGINT"))
        .hasMessageContainingAll("constraint `odd`", "my_udf");

    table.drop();
    table.create(
        with(schema, "x", StructField.GENERATION_EXPRESSION, "xxhash64(id)"), List.of(), Map.of());
    assertThatThrownBy(() -> write("id BIGINT"))
        .hasMessageContainingAll("generated column `x`", "xxhash64");

    table.drop();
    table.create(
        with(schema("x ARRAY<STRING>"), "x", "__CHAR_VARCHAR_TYPE_STRING", "array<varchar(2)>"),
        List.of(),
        Map.of());
    RowData tooLong = row(new GenericArrayData(new Object[] {StringData.fromString("abc")}));
    assertThatThrownBy(() -> write("x ARRAY<STRING>", tooLong))
        .hasStackTraceContaining("`x.element` is longer than its 2 characters");
  }

  @Test
  void checkpointedRowsAreReadAgainForAConstraintThatCameAfterThem() throws Exception {
    Feed<Long> feed = Events.feed(0, 10);
    Job first = Events.start(Job.streaming(), feed, Events.sink(table));
    String pending = first.savepoint(feed, folder);
    first.cancel();
    feed.end();

    table.alter(metadata -> metadata.withProperty("delta.constraints.c", "id < 5"));
    assertThatThrownBy(() -> Events.start(Job.from(pending), feed, Events.sink(table)).finish())
        .hasStackTraceContaining("a row is bad now, as it violates the constraint `c`");
    assertThat(table.ids()).isEmpty();

    table.alter(metadata -> metadata.withProperty("delta.constraints.c", "id < 50"));
    Events.start(Job.from(pending), feed, Events.sink(table)).finish();
    assertThat(table.ids()).isEqualTo(range(0, 10));
  }

  @Test
  void deadLettersAreWrittenOnceAcrossARestore() throws Exception {
    table.create(
        FlinkTypes.toDelta(Events.TYPE), List.of(), Map.of("delta.constraints.c", "id < 15"));
    Feed<Long> feed = Events.feed(0, 20);
    var sink = Events.sink(table).option("sink.dead-letter-path", dead.path());
    String savepoint = Events.start(Job.streaming(), feed, sink).stop(feed, false, folder);
    Events.start(Job.from(savepoint), feed.add(range(20, 25)).end(), sink).finish();

    assertThat(table.ids()).isEqualTo(range(0, 15));
    assertThat(dead.column("record")).hasSize(10).doesNotHaveDuplicates();
  }

  @Test
  void anEmptyPartitionValueIsJudgedAsTheNullThatItBecomes() throws Exception {
    table.create(
        schema("id BIGINT, a STRING NOT NULL, b STRING"),
        List.of("a", "b"),
        Map.of("delta.constraints.known", "b <> 'none'"));
    writeWithDeadLetters(
        "id BIGINT, a STRING, b STRING", row(1L, "", "x"), row(2L, "x", ""), row(3L, "x", "x"));

    assertThat(table.json()).containsExactly("{'id':3,'a':'x','b':'x'}");
    assertThat(String.join("", dead.json())).contains("NOT NULL on `a`", "constraint `known`");
  }
}
