package dev.flinkdelta.sink;

import static dev.flinkdelta.sink.testing.Events.row;
import static dev.flinkdelta.sink.testing.Events.type;
import static dev.flinkdelta.sink.testing.Feed.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Table;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class EvolutionTest {
  @TempDir Path folder;
  private Table table;
  private Table dead;

  @BeforeEach
  void nameTables() {
    table = Table.in(folder);
    dead = new Table(folder.resolve("dead").toString());
  }

  private static List<String> json(String... records) {
    return Stream.of(records).map(record -> record.replace('\'', '"')).toList();
  }

  private static Job start(Configuration config, Feed<String> feed, DeltaSinkBuilder<String> sink)
      throws Exception {
    StreamExecutionEnvironment env = Job.env(config);
    feed.read(env).sinkTo(sink.build()).uid("sink");
    return new Job(env);
  }

  private void writeJson(DeltaSinkBuilder<String> sink, String... records) throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.batch()).setParallelism(1);
    env.fromData(json(records)).sinkTo(sink.option("sink.dead-letter-path", dead.path()).build());
    env.execute();
  }

  private void writeAvro(GenericRecord... records) throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.batch()).setParallelism(1);
    env.getConfig().enableObjectReuse();
    new Feed<>(Types.GENERIC(GenericRecord.class))
        .add(List.of(records))
        .bounded(env)
        .sinkTo(
            DeltaSink.forAvro(table.path()).option("sink.dead-letter-path", dead.path()).build());
    env.execute();
  }

  private static GenericRecord avro(String fields, Object... values) {
    Schema schema =
        new Schema.Parser()
            .parse(json("{'type':'record','name':'R','fields':[" + fields + "]}").get(0));
    GenericRecord record = new GenericData.Record(schema);
    for (int i = 0; i < values.length; i++) {
      record.put(i, values[i]);
    }
    return record;
  }

  @Test
  void aBloomFiltersColumnMayComeLateOrBecomeUnsuitable() throws Exception {
    String key = "parquet.bloom.filter.columns";
    writeJson(DeltaSink.forJson(table.path()).option(key, "n, late"), "{'id':1,'n':1}");
    writeJson(DeltaSink.forJson(table.path()), "{'id':2,'n':1.5,'late':'x'}");
    writeJson(DeltaSink.forJson(table.path()).option(key, "id"), "{'id':3,'late':'y'}");

    assertThat(table.rows()).hasSize(3);
    assertThat(table.latest().metadata().configuration()).containsEntry(key, "late");
    assertThat(table.bloomFilterCounts()).containsExactlyInAnyOrder(1L, 1L, 2L);
  }

  @Test
  void aRunningJobAddsAndWidensFieldsInTheCommitOfTheirData() throws Exception {
    Feed<String> feed =
        new Feed<>(Types.STRING).add(json("{'id':1,'price':2,'user':{'name':'a'}}"));
    Job job = start(Job.streaming(), feed, DeltaSink.forJson(table.path()));
    job.checkpoint(feed);
    job.await(() -> table.version() == 1);
    assertThat(table.latest().protocol().minReaderVersion()).isOne();
    feed.add(json("{'id':2,'price':2.5,'user':{'age':3},'tags':['x',null],'later':null}")).end();
    job.finish();

    Commit second = table.log().commit(2);
    assertThat(second.all(AddFile.class)).isNotEmpty();
    assertThat(second.first(Metadata.class).orElseThrow().schema())
        .hasToString(
            "ROW<`id` BIGINT, `price` DECIMAL(38, 18), `user` ROW<`name` STRING, `age` BIGINT>, `tags` ARRAY<STRING>>");
    assertThat(table.latest().protocol().readerFeatures()).contains("typeWidening");
    assertThat(table.json())
        .containsExactlyInAnyOrder(
            "{'id':1,'price':'2.000000000000000000','user':{'name':'a','age':null},'tags':null}",
            "{'id':2,'price':'2.500000000000000000','user':{'name':null,'age':3},'tags':['x',null]}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "name", "id"})
  void writersThatMeetNewFieldsAtOnceAgreeOnThem(String mapping) throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.batch()).setParallelism(4);
    env.fromSequence(0, 39)
        .map(
            n ->
                "{\"id\":%d,\"f%d\":%d,\"x\":%s}"
                    .formatted(n, n / 5, n, n / 10 % 2 == 0 ? "1" : "0.5"))
        .sinkTo(
            DeltaSink.forJson(table.path()).option("delta.columnMapping.mode", mapping).build());
    env.execute();

    assertThat(table.version()).isOne();
    assertThat(table.ids()).isEqualTo(range(0, 40));
    for (String row : table.json()) {
      long id = Long.parseLong(row.substring(6, row.indexOf(',')));
      assertThat(row)
          .contains("'f" + id / 5 + "':" + id)
          .containsPattern(id / 10 % 2 == 0 ? "'x':'?1\\.0" : "'x':'?0\\.5");
    }
  }

  @Test
  void jsonIsReadAsTheTablesOwnTypesAndAnExistingTableGetsNoFeatureUnasked() throws Exception {
    RowType type =
        type(
            "n INT, d DECIMAL(5,2), t TIMESTAMP_LTZ(6), dt DATE, b BYTES, m MAP<INT, DOUBLE>, s STRING");
    table.create(FlinkTypes.toDelta(type), List.of("dt"), Map.of());
    writeJson(
        DeltaSink.forJson(table.path()),
        "{'N':1.0,'d':'1.5','t':'2024-03-10T09:00:00+08:00','dt':'2024-02-29','b':'AQI=','m':{'1':2},'s':{'k':[1]}}",
        "{'n':3000000000}",
        "{'d':1.234}",
        "{'t':'noon'}");

    assertThat(table.json())
        .containsExactly(
            "{'n':1,'d':'1.50','t':'2024-03-10T01:00:00.000000Z','dt':'2024-02-29','b':'AQI=','m':{'1':2.0},'s':'{\\'k\\':[1]}'}");
    assertThat(dead.column("reason"))
        .containsExactly(
            "`n` is INT in the table, which cannot hold 3000000000",
            "`d` is DECIMAL(5, 2) in the table, which cannot hold 1.234",
            "`t` is TIMESTAMP_LTZ in the table, which cannot hold \"noon\"");

    writeJson(
        DeltaSink.forJson(table.path()).option("delta.enableTypeWidening", "true"),
        "{'n':3000000000,'d':1.234}");
    assertThat(table.latest().schema().fields())
        .extracting(StructField::toString)
        .startsWith("`n` BIGINT", "`d` DECIMAL(6, 3)");
  }

  @Test
  void aBadRecordOrOnePastALimitIsADeadLetterAndChangesNoSchema() throws Exception {
    writeJson(
        DeltaSink.forJson(table.path())
            .option("sink.max-columns", "3")
            .option("sink.max-nesting", "2"),
        "{}",
        "{'id':1}",
        "{'id':",
        "[1]",
        "{'id':1,'id':2}",
        "{'id':1,'ID':2}",
        "{'id':1} {'id':2}",
        "{'id':'x','fresh':1}",
        "{'id':1e999999999}",
        "{'a b':1}",
        "{'a':{'b':{'c':1}}}",
        "{'a':1,'b':2,'c':3}",
        "{'a':" + "[".repeat(100_000));

    assertThat(table.json()).containsExactly("{'id':1}");
    assertThat(dead.column("reason"))
        .hasSize(12)
        .anyMatch(reason -> reason.contains("2 levels of 'sink.max-nesting'"))
        .anyMatch(reason -> reason.contains("3 columns of 'sink.max-columns'"));
    assertThat(dead.column("record")).contains("[1]");
  }

  @Test
  void routingFeedsEachTableOnceAcrossARestore() throws Exception {
    Path lake = folder.resolve("lake");
    DeltaSinkBuilder<String> sink =
        DeltaSink.forJson(lake.toString())
            .routeBy(record -> record.substring(record.indexOf("to") + 5, record.length() - 2))
            .option("sink.dead-letter-path", dead.path());
    Feed<String> feed =
        new Feed<>(Types.STRING)
            .add(json("{'id':1,'to':'a'}", "{'id':2,'to':'b'}", "{'id':3,'to':'../out'}", "?"));
    Job first = start(Job.streaming(), feed, sink);
    String savepoint = first.savepoint(feed, folder);
    first.cancel();
    start(
            Job.from(savepoint),
            feed.add(json("{'id':4,'x':1,'to':'a'}", "{'id':5,'to':'c'}")).end(),
            sink)
        .finish();

    assertThat(lake.toFile().list()).containsExactlyInAnyOrder("a", "b", "c");
    assertThat(new Table(lake + "/a").ids()).containsExactly(1L, 4L);
    assertThat(new Table(lake + "/b").json()).containsExactly("{'id':2,'to':'b'}");
    assertThat(new Table(lake + "/c").ids()).containsExactly(5L);
    assertThat(dead.rows()).hasSize(2);
    assertThat(folder.resolve("out")).doesNotExist();
  }

  @Test
  void aRunningJobNoticesThatItsTableNowAllowsWidening() throws Exception {
    table.create(FlinkTypes.toDelta(type("n INT")), List.of(), Map.of());
    Feed<String> feed = new Feed<>(Types.STRING).add(json("{'n':1}"));
    Job job = start(Job.streaming(), feed, DeltaSink.forJson(table.path()));
    job.checkpoint(feed);
    job.await(() -> table.version() == 1);
    table.alter(metadata -> metadata.withProperty("delta.enableTypeWidening", "true"));
    feed.add(json("{'n':3000000000}")).end();
    job.finish();

    assertThat(table.ids()).containsExactly(1L, 3_000_000_000L);
  }

  @Test
  void aTablePastTheLimitIsABadRow() throws Exception {
    writeJson(
        DeltaSink.forJson(table.path())
            .routeBy(record -> "t" + record.length())
            .option("sink.max-tables", "1"),
        "{'a':1}",
        "{'a':10}");

    assertThat(dead.column("reason"))
        .singleElement()
        .asString()
        .contains("`t8`", "'sink.max-tables'");
  }

  @Test
  void avroRecordsOfOldAndNewSchemasShareATable() throws Exception {
    String old = "{'name':'n','type':'int'},{'name':'gone','type':'string'}";
    String wider =
        "{'name':'n','type':'long'},"
            + "{'name':'at','type':['null',{'type':'long','logicalType':'timestamp-millis'}]},"
            + "{'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':5,'scale':2}},"
            + "{'name':'m','type':{'type':'map','values':{'type':'array','items':'float'}}}";
    writeAvro(
        avro(old, 1, "a"),
        avro(
            wider,
            1L << 40,
            -1L,
            ByteBuffer.wrap(BigInteger.valueOf(-250).toByteArray()),
            Map.of("k", List.of(1.5f))),
        avro(old, 3, "c"),
        avro("{'name':'n','type':'string'}", "x"),
        avro("{'name':'u','type':['int','string']}", 1),
        avro("{'name':'l','type':['null','R']},{'name':'r','type':['null','R']}", null, null));

    assertThat(table.version()).isOne();
    assertThat(table.json())
        .containsExactlyInAnyOrder(
            "{'n':1,'gone':'a','at':null,'price':null,'m':null}",
            "{'n':1099511627776,'gone':null,'at':'1969-12-31T23:59:59.999000Z','price':'-2.50','m':{'k':[1.5]}}",
            "{'n':3,'gone':'c','at':null,'price':null,'m':null}");
    assertThat(dead.column("reason"))
        .satisfiesExactly(
            reason -> assertThat(reason).contains("`n` is STRING in the record but BIGINT"),
            reason -> assertThat(reason).contains("`u` is a union"),
            reason -> assertThat(reason).contains("'sink.max-nesting'"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "id"})
  void mergeSchemaAddsColumnsInTheCommitOfTheirData(String mapping) throws Exception {
    RowType narrow = type("id BIGINT");
    Events.write(
        narrow,
        DeltaSink.forRowData(table.path(), narrow).option("delta.columnMapping.mode", mapping),
        row(-1L));
    StreamExecutionEnvironment env = Job.env(Job.batch());
    Events.rows(env.fromSequence(0, 1))
        .sinkTo(Events.sink(table).option("mergeSchema", "true").build());
    env.execute();

    assertThat(table.version()).isEqualTo(2);
    assertThat(table.json())
        .containsExactlyInAnyOrder(
            "{'id':-1,'part':null}", "{'id':0,'part':'p0'}", "{'id':1,'part':'p1'}");
    RowType text = type("id STRING");
    assertThatThrownBy(
            () ->
                Events.write(
                    text, DeltaSink.forRowData(table.path(), text).option("mergeSchema", "true")))
        .hasMessageContaining("`id` is STRING in the job but BIGINT");
  }
}
