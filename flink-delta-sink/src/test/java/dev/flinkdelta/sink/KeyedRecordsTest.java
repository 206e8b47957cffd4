package dev.flinkdelta.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Lake;
import dev.flinkdelta.sink.testing.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class KeyedRecordsTest {
  @TempDir Path folder;

  private static List<String> json(String... records) {
    return Stream.of(records).map(record -> record.replace('\'', '"')).toList();
  }

  private Table table(String name) {
    return new Table(folder.resolve(name).toString());
  }

  @Test
  void jsonIsUpsertedWhileItsSchemaGrows() throws Exception {
    Table table = table("t");
    Feed<String> feed = Lake.feed();
    Job job = Lake.start(Job.streaming(), feed, DeltaSink.forJson(table.path()).primaryKey("id"));
    feed.add(IntStream.range(0, 50).mapToObj(id -> "{\"id\":" + id + ",\"n\":1}").toList());
    job.checkpoint(feed);
    job.await(() -> table.version() == 1);
    feed.add(IntStream.range(0, 50).mapToObj(id -> "{\"ID\":\"" + id + "\",\"n\":2}").toList());
    feed.add(
        IntStream.range(1, 50)
            .mapToObj(id -> "{\"id\":" + id + ",\"f" + id % 3 + "\":true}")
            .toList());
    feed.end();
    job.finish();

    assertThat(table.ids()).isEqualTo(Feed.range(0, 50));
    assertThat(table.json())
        .filteredOn(row -> row.contains("true"))
        .hasSize(49)
        .allMatch(row -> row.contains("'n':null"));
    assertThat(table.json()).filteredOn(row -> row.startsWith("{'id':0,'n':2,")).hasSize(1);
    // Each writer got the keys that its index holds, so the committer had nothing to search.
    assertThat(ActionJson.write(table.log().commit(1).info()))
        .contains("\"numFilesSearchedAtCommit\":\"0\"");
  }

  @Test
  void anOrderingColumnKeepsTheNewestRecordAndABadKeyIsADeadLetter() throws Exception {
    Table table = table("t");
    DeltaSinkBuilder<String> sink =
        DeltaSink.forJson(table.path())
            .option("sink.ordering-column", "at")
            .option("sink.dead-letter-path", table("dead").path());
    Lake.run(sink.primaryKey("id"), json("{'at':1}", "{'id':1,'at':5,'v':'new'}"));
    Lake.run(sink.primaryKey(), json("{'id':1,'at':4,'v':'old'}", "{'id':1.5,'at':6}"));

    assertThat(table.json()).containsExactly("{'id':1,'at':5,'v':'new'}");
    assertThat(table("dead").column("reason"))
        .map(reason -> reason.substring(0, 22))
        .containsExactlyInAnyOrder("column `id` is NULL, b", "`id` would have to be ");
  }

  /** Carries records across the shuffle, in place of Flink's Avro module. */
  public static final class ByNumber extends Serializer<GenericRecord> {
    private static final List<GenericRecord> SEEN = new CopyOnWriteArrayList<>();

    public ByNumber() {
      super(false, true);
    }

    @Override
    public void write(Kryo kryo, Output out, GenericRecord record) {
      SEEN.add(record);
      out.writeInt(SEEN.size() - 1);
    }

    @Override
    public GenericRecord read(Kryo kryo, Input in, Class<? extends GenericRecord> type) {
      return SEEN.get(in.readInt());
    }
  }

  @Test
  void avroIsUpsertedAcrossAWiderKey() throws Exception {
    Schema narrow = SchemaBuilder.record("R").fields().requiredInt("id").endRecord();
    Schema wide =
        SchemaBuilder.record("R").fields().requiredString("v").requiredLong("id").endRecord();
    List<GenericRecord> records =
        List.of(
            new GenericRecordBuilder(narrow).set("id", 1).build(),
            new GenericRecordBuilder(narrow).set("id", 2).build(),
            new GenericRecordBuilder(wide).set("id", 1L).set("v", "x").build());
    String serializer =
        "%s: {type: kryo, kryo-type: default, class: %s}"
            .formatted(GenericRecord.class.getName(), ByNumber.class.getName());
    StreamExecutionEnvironment env =
        Job.env(Job.batch().set(PipelineOptions.SERIALIZATION_CONFIG, List.of(serializer)))
            .setParallelism(1);
    new Feed<>(Types.GENERIC(GenericRecord.class))
        .add(records)
        .bounded(env)
        .sinkTo(DeltaSink.forAvro(table("t").path()).primaryKey("id").build());
    env.execute();

    assertThat(table("t").json())
        .containsExactlyInAnyOrder("{'id':1,'v':'x'}", "{'id':2,'v':null}");
  }

  @Test
  void routedTablesHaveTheirOwnKeys() throws Exception {
    DeltaSink.Router<String> router = record -> Json.parse(record).get("to").asText();
    List<String> records =
        json(
            "{'to':'a','id':1,'k':1}", "{'to':'a','id':1,'k':2}",
            "{'to':'b','id':1,'k':1}", "{'to':'b','id':2,'k':1}",
            "{'to':'c','id':1,'k':1}", "{'to':'c','id':1,'k':1}");
    Map<String, String> catalog = Map.of("warehouse", folder.toString());
    Lake lake = new Lake(folder);

    Lake.run(
        DeltaSink.forJson("raw")
            .catalog(catalog)
            .routeBy(router)
            .option("sink.tables.primary-key", "a=id;b=k"),
        records);
    DeltaSinkBuilder<String> byFolder =
        DeltaSink.forJson(folder.resolve("raw.db").toString()).routeBy(router);
    assertThatThrownBy(() -> Lake.run(byFolder, records))
        .rootCause()
        .hasMessageContaining("upsert()");
    Lake.run(byFolder.upsert(), records);

    assertThat(lake.rows("raw.a")).containsExactly("{'to':'a','id':1,'k':2}");
    assertThat(lake.rows("raw.b")).containsExactly("{'to':'b','id':2,'k':1}");
    assertThat(lake.rows("raw.c")).hasSize(4);
    assertThat(lake.newestCut("raw")).isZero();
  }

  @Test
  void routedRowsAreUpsertedAndDeleted() throws Exception {
    RowType type =
        RowType.of(
            new LogicalType[] {new BigIntType(), new BigIntType()}, new String[] {"id", "n"});
    StreamExecutionEnvironment env = Job.env(Job.batch());
    env.fromSequence(0, 29)
        .setParallelism(1)
        .map(
            n ->
                (RowData)
                    GenericRowData.ofKind(n >= 28 ? RowKind.DELETE : RowKind.INSERT, n / 2 % 5, n),
            InternalTypeInfo.of(type))
        .setParallelism(1)
        .sinkTo(
            DeltaSink.forRowData(folder.toString(), type)
                .routeBy(row -> "t" + row.getLong(1) % 2)
                .primaryKey("id")
                .build());
    env.execute();

    assertThat(table("t1").json())
        .containsExactlyInAnyOrder(
            "{'id':0,'n':21}", "{'id':1,'n':23}", "{'id':2,'n':25}", "{'id':3,'n':27}");
    assertThat(table("t0").ids()).isEqualTo(Feed.range(0, 4));
  }
}
