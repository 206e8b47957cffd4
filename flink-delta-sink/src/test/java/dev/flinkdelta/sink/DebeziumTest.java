package dev.flinkdelta.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import dev.flinkdelta.sink.testing.Binlog;
import dev.flinkdelta.sink.testing.Lake;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The captured records are those of Flink CDC 3.6, from PostgreSQL 18 and MySQL 8.4. */
@ExtendWith(TestCluster.class)
class DebeziumTest {
  @TempDir Path folder;
  private Lake lake;

  @BeforeEach
  void nameTheLake() {
    lake = new Lake(folder);
  }

  private static List<String> captured(String database, boolean schemas) throws IOException {
    try (InputStream file =
        DebeziumTest.class.getResourceAsStream("/debezium/" + database + ".tsv")) {
      return new String(file.readAllBytes(), UTF_8)
          .lines()
          .map(line -> schemas ? line : withoutSchemas(line))
          .toList();
    }
  }

  private static String withoutSchemas(String line) {
    return Stream.of(line.split("\t", -1))
        .map(part -> Json.parse(part).path("payload").toString())
        .collect(Collectors.joining("\t"));
  }

  @Test
  void postgresTypesComeOutRight() throws Exception {
    Lake.run(lake.sinkWithDeadLetters(), captured("postgres", true));

    assertThat(lake.table("postgres.types").latest().schema())
        .hasToString(
            "ROW<`id` INT NOT NULL, `b` BOOLEAN, `i2` SMALLINT, `i4` INT, `i8` BIGINT, `f4` FLOAT, `f8` DOUBLE, `dec` DECIMAL(10, 2), `anydec` DECIMAL(38, 18), `mon` DECIMAL(38, 2), `ch` STRING, `vc` STRING, `d` DATE, `t6` STRING, `t3` STRING, `ttz` STRING, `ts6` TIMESTAMP, `ts3` TIMESTAMP, `tstz` TIMESTAMP_LTZ, `iv` BIGINT, `u` STRING, `j` STRING, `by` BYTES, `ia` ARRAY<INT>, `ta` ARRAY<STRING>, `bits` BYTES, `ip` STRING, `e` STRING, `pt` ROW<`x` DOUBLE, `y` DOUBLE, `wkb` BYTES, `srid` INT>, `_source_position` BYTES>");
    assertThat(lake.rows("postgres.types").get(1))
        .contains(
            "'dec':'12345.67','anydec':'3.141590000000000000','mon':'12.34'",
            "'d':'2024-02-29','t6':'12:34:56.789123','t3':'12:34:56.789000'",
            "'ts6':'2024-02-29T12:34:56.789123','ts3':'2024-02-29T12:34:56.789000','tstz':'2024-02-29T10:34:56.789123Z'",
            "'by':'3q2+7w==','ia':[1,2],'ta':['a','b']");
    assertThat(lake.rows("postgres.later")).isEmpty();
    // The new key's row would need a large value that only the old key's row had.
    assertThat(lake.deadLetters().column("reason"))
        .singleElement()
        .asString()
        .contains("REPLICA IDENTITY");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLargeValueThatPostgresLeavesOutIsKept(boolean schemas) throws Exception {
    List<String> records = captured("postgres", schemas);
    int update = 0;
    while (!records.get(update).contains("__debezium_unavailable_value")) {
      update++;
    }
    Lake.run(lake.sink(), records.subList(0, update + 1));
    List<String> inOneCommit = lake.rows("postgres.docs");
    lake.table("postgres.docs").drop();
    Lake.run(lake.sink(), records.subList(0, update));
    Lake.run(lake.sink(), records.subList(update, update + 1));

    assertThat(lake.rows("postgres.docs")).isEqualTo(inOneCommit).hasSize(2);
    assertThat(inOneCommit.get(1))
        .startsWith("{'id':2,'n':3,'body':'" + "x".repeat(1000))
        .doesNotContain("unavailable", "X19kZWJleml1bV91");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void mysqlsSchemaChangesAreFollowed(boolean schemas) throws Exception {
    Lake.run(lake.sink().option("sink.tables.rename", "later2=later"), captured("mysql", schemas));

    assertThat(lake.table("shop.docs").latest().schema().names())
        .containsExactly("id", "n", "body2", "dflt2", "_source_position");
    assertThat(lake.table("shop.docs").latest().schema().field(1).type())
        .isEqualTo(PrimitiveType.LONG);
    assertThat(lake.rows("shop.docs"))
        .containsExactly(
            "{'id':1,'n':6,'body2':'x','dflt2':null}",
            "{'id':99,'n':99,'body2':null,'dflt2':null}");
    assertThat(lake.rows("shop.later")).isEmpty();
    if (schemas) {
      assertThat(lake.rows("shop.types").get(0))
          .contains(
              "'u4':4294967295,'i8':5,'u8':'18446744073709551615'",
              "'de':'12345.67','wide':'123456789012345678901234567890123456789012.5'",
              "'tneg':'-838:59:59','dt0':'2024-02-29T12:34:56.000000'");
    }
  }

  @Test
  void withoutSchemasTheTablesTypesSayWhatValuesMean() throws Exception {
    StructType columns =
        StructType.of(
            new StructField("id", PrimitiveType.INTEGER, false),
            new StructField("dec", new DecimalType(10, 2), true),
            new StructField("anydec", new DecimalType(10, 5), true),
            new StructField("d", PrimitiveType.DATE, true),
            new StructField("ts6", PrimitiveType.TIMESTAMP_NTZ, true),
            new StructField("ts3", PrimitiveType.TIMESTAMP_NTZ, true),
            new StructField("tstz", PrimitiveType.TIMESTAMP, true));
    lake.table("postgres.types")
        .create(
            columns,
            List.of(),
            Map.of("flink.primaryKey", "id", "delta.enableDeletionVectors", "true"));

    Lake.run(
        lake.sink().option("sink.tables.include", "public.types"), captured("postgres", false));

    assertThat(lake.rows("postgres.types").get(1))
        .startsWith(
            "{'id':2,'dec':'12345.67','anydec':'3.14159','d':'2024-02-29','ts6':'2024-02-29T12:34:56.789123','ts3':'2024-02-29T12:34:56.789000','tstz':'2024-02-29T10:34:56.789123Z'");
    assertThat(lake.table("postgres.docs").version()).isNegative();
  }

  @Test
  void aCharKeyIsOneKeyHoweverItIsPaddedAndASequenceFieldIsRefused() throws Exception {
    StructField code =
        new StructField("code", PrimitiveType.STRING, false)
            .withMetadataText("__CHAR_VARCHAR_TYPE_STRING", "char(4)");
    StructType columns = StructType.of(code, new StructField("v", PrimitiveType.STRING, true));
    Map<String, String> keyed =
        Map.of("flink.primaryKey", "code", "delta.enableDeletionVectors", "true");
    lake.table("shop.padded").create(columns, List.of(), keyed);
    Binlog log = new Binlog(true).table("shop.padded", "code:string,v:string");
    for (char key = 'a'; key <= 'h'; key++) {
      log.insert("shop.padded", "{'code':'" + key + "  ','v':'old'}")
          .update("shop.padded", "{'code':'" + key + "','v':'new'}");
    }
    Lake.run(lake.sink(), log.delete("shop.padded", "{'code':'a ','v':'new'}").take());
    assertThat(lake.rows("shop.padded")).hasSize(7).allMatch(row -> row.contains("'v':'new'"));

    Map<String, String> sequenced = new HashMap<>(keyed);
    sequenced.put(MergeProperties.SEQUENCE, "v");
    lake.table("shop.sequenced").create(columns, List.of(), sequenced);
    List<String> records =
        log.table("shop.sequenced", "code:string,v:string")
            .insert("shop.sequenced", "{'code':'a','v':'x'}")
            .take();
    assertThatThrownBy(() -> Lake.run(lake.sink(), records))
        .hasStackTraceContaining("orders its rows by 'sequence.field' [v]");
  }

  @Test
  void valuesAloneNeedTheKeyFromElsewhere() throws Exception {
    List<String> values =
        new Binlog(true)
                .table("shop.a", "id:int32,v:string")
                .table("shop.b", "code:string,v:string")
                .table("shop.c", "x:int32")
                .insert("shop.a", "{'id':1,'v':'old'}")
                .change("u", "shop.a", "{'id':1,'v':'old'}", "{'id':2,'v':'moved'}")
                .insert("shop.b", "{'code':'k','v':'old'}")
                .update("shop.b", "{'code':'k','v':'new'}")
                .insert("shop.c", "{'x':1}")
                .take()
                .stream()
                .map(String::strip)
                .toList();

    Lake.run(
        DeltaSink.forDebezium(folder.toString())
            .primaryKey("id")
            .option("sink.tables.primary-key", "shop.b=code")
            .option("sink.dead-letter-path", lake.deadLetters().path()),
        values);

    assertThat(lake.rows("shop.a")).containsExactly("{'id':2,'v':'moved'}");
    assertThat(lake.rows("shop.b")).containsExactly("{'code':'k','v':'new'}");
    assertThat(lake.table("shop.c").version()).isNegative();
    assertThat(lake.deadLetters().column("reason"))
        .singleElement()
        .asString()
        .contains("primary key of shop.c");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void badRecordsAreDeadLettersAndChangeNoSchema(boolean schemas) throws Exception {
    Binlog log =
        new Binlog(schemas)
            .table("shop.t", "id:int64!,n:int64")
            .insert("shop.t", "{'id':1,'n':1}")
            .table("shop.t", "id:int64!,n:string,unwanted:string")
            .insert("shop.t", "{'id':2,'n':'two','unwanted':'x'}")
            .insert("shop.t", "{'id':null,'n':'3','unwanted':'x'}")
            .table("shop.t", "id:int64,n:int64!")
            .insert("shop.t", "{'id':4,'n':4}")
            .table("shop.T", "id:int64!")
            .insert("shop.T", "{'id':5}")
            .table("shop.log", "line:string")
            .insert("shop.log", "{'line':'kept'}")
            .update("shop.log", "{'line':'changed'}");
    for (String name : List.of("shop.../up", "shop._flink_cuts", "shop.t@v1", "a/b.t")) {
      log.table(name, "id:int64!").insert(name, "{'id':1}");
    }
    List<String> records = log.take();
    records.addAll(List.of("\t{not json", "\t{\"id\":1}", "\t{\"ts_ms\":1}", "\tnull"));

    Lake.run(lake.sinkWithDeadLetters(), records);

    assertThat(lake.rows("shop.t")).containsExactly("{'id':1,'n':1}");
    assertThat(lake.rows("shop.log")).containsExactly("{'line':'kept'}");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("dead", "shop.db");
    assertThat(lake.deadLetters().column("reason"))
        .map(reason -> reason.substring(0, 22))
        .containsExactlyInAnyOrder(
            "`n` is BIGINT in the t",
            "its primary key column",
            "its primary key is [n]",
            "shop.T would go to the",
            "it updates or deletes ",
            "`../up` cannot name a ",
            "`_flink_cuts` cannot n",
            "`t@v1` cannot name a t",
            "`a/b` cannot name a ta",
            "the record is not vali",
            "the record is no Debez");
    assertThatThrownBy(() -> Lake.run(lake.sink(), records.subList(1, 2)))
        .rootCause()
        .hasMessageContainingAll("shop.db/t", "cannot hold \"two\"", "sink.dead-letter-path");
  }

  @Test
  void changesStayInOrderWhenAnotherServerTakesOver() throws Exception {
    Binlog log = new Binlog(true).table("shop.t", "id:int32!,v:string");
    List<String> before =
        log.insert("shop.t", "{'id':1,'v':'a'}").insert("shop.t", "{'id':2,'v':'a'}").take();
    List<String> records = new ArrayList<>(before);
    records.addAll(log.failOver().update("shop.t", "{'id':1,'v':'b'}").take());
    records.addAll(before);

    Lake.run(lake.sink(), records);
    Lake.run(lake.sink(), log.update("shop.t", "{'id':2,'v':'c'}").take());

    assertThat(lake.rows("shop.t")).containsExactly("{'id':1,'v':'b'}", "{'id':2,'v':'c'}");
  }

  @Test
  void aNewSnapshotOutranksTheRowsOfAnEarlierJobButAReplayDoesNot() throws Exception {
    Binlog log = new Binlog(true).table("shop.t", "id:int32!,v:string");
    List<String> first = log.insert("shop.t", "{'id':1,'v':'a'}").take();
    Lake.run(lake.sink(), log.update("shop.t", "{'id':1,'v':'b'}").take());
    Lake.run(lake.sink(), first);
    assertThat(lake.rows("shop.t")).containsExactly("{'id':1,'v':'b'}");

    Lake.run(
        lake.sink(),
        new Binlog(true)
            .table("shop.t", "id:int32!,v:string")
            .read("shop.t", "{'id':1,'v':'restored'}")
            .read("shop.t", "{'id':2,'v':'restored'}")
            .update("shop.t", "{'id':2,'v':'later'}")
            .take());

    assertThat(lake.rows("shop.t"))
        .containsExactly("{'id':1,'v':'restored'}", "{'id':2,'v':'later'}");
  }

  private static String event(String table, int id, String op, String value, String source) {
    return "{'id':%d}\t{'op':'%s','before':{'id':%d,'v':'0'},'after':{'id':%d,'v':'%s'},'source':{'db':'shop','table':'%s',%s}}"
        .formatted(id, op, id, id, value, table, source)
        .replace('\'', '"');
  }

  @Test
  void noChangeIsLostToARowOfASnapshot() throws Exception {
    Lake.run(lake.sink(), List.of(event("again", 2, "u", "stale", "'file':'b.7','pos':2")));
    String snapshot = event("quiet", 1, "r", "old", "'file':'b.900','pos':4,'ts_ms':1000");
    Lake.run(
        lake.sink(),
        List.of(
            event("chunks", 1, "u", "new", "'lsn':1000"),
            event("chunks", 2, "r", "old", "'snapshot':'incremental'"),
            event("chunks", 2, "u", "new", "'lsn':600"),
            snapshot,
            event("quiet", 1, "u", "new", "'file':'b.3','pos':4,'server_id':2,'ts_ms':9000"),
            snapshot,
            event("again", 1, "r", "new", "'file':'b.7','pos':4,'ts_ms':0"),
            event("again", 2, "r", "new", "'file':'','ts_ms':0")));

    assertThat(Stream.of("chunks", "quiet", "again").flatMap(t -> lake.rows("shop." + t).stream()))
        .hasSize(5)
        .allMatch(row -> row.contains("new"));
  }

  @Test
  void aDeleteNeverGoesByValuesThatPostgresMadeUp() throws Exception {
    Lake.run(
        lake.sinkWithDeadLetters().option("sink.tables.primary-key", "v"),
        List.of(
            event("t", 1, "c", "0", "'connector':'postgresql','lsn':1"),
            event("t", 2, "d", "", "'connector':'postgresql','lsn':2")));

    assertThat(lake.rows("shop.t")).containsExactly("{'id':1,'v':'0'}");
    assertThat(lake.deadLetters().rows()).hasSize(1);
  }

  @Test
  void aHistoryWithADropCanBeMirroredAgainWithoutState() throws Exception {
    List<String> records =
        new Binlog(true)
            .table("shop.t", "id:int32!,v:string")
            .ddl("shop", "DROP TABLE IF EXISTS t")
            .insert("shop.t", "{'id':1,'v':'a'}")
            .take();
    Lake.run(lake.sink(), records);
    Lake.run(lake.sink(), records);

    assertThat(lake.rows("shop.t")).containsExactly("{'id':1,'v':'a'}");
  }
}
