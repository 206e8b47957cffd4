package dev.flinkdelta.sink;

import static dev.flinkdelta.sink.testing.Events.row;
import static dev.flinkdelta.sink.testing.Events.type;
import static dev.flinkdelta.sink.testing.Feed.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Table;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(TestCluster.class)
class AppendTest {
  @TempDir Path folder;
  private Table table;

  @BeforeEach
  void nameTable() {
    table = Table.in(folder);
  }

  @Test
  void eachCheckpointWithRowsIsOneVersionAndAnIdleJobMakesNone() throws Exception {
    Feed<Long> feed = Events.feed(0, 100);
    Job job =
        Events.start(
            Job.streaming(),
            feed,
            Events.sink(table).partitionBy("part").option("userMetadata", "nightly"));
    job.checkpoint(feed);
    job.await(() -> table.version() == 1);
    job.checkpoint(feed);
    job.checkpoint(feed);
    job.checkpoint(feed.add(range(100, 150)));
    feed.end();
    job.finish();

    assertThat(table.version()).isEqualTo(2);
    assertThat(table.ids()).isEqualTo(range(0, 150));
    SetTransaction txn = table.log().commit(2).first(SetTransaction.class).orElseThrow();
    assertThat(txn.version()).isGreaterThanOrEqualTo(4);
    assertThat(txn.lastUpdated()).isNotNull();
    CommitInfo info = table.log().commit(2).info();
    assertThat(info.operation()).isEqualTo("STREAMING UPDATE");
    assertThat(info.isBlindAppend()).isTrue();
    assertThat(info.text("userMetadata")).isEqualTo("nightly");
    assertThat(info.operationMetrics()).containsEntry("numOutputRows", "50");
    assertThat(info.tags())
        .containsEntry("flink.jobId", job.id())
        .containsEntry("flink.checkpointId", String.valueOf(txn.version()));
  }

  static Stream<Configuration> endings() {
    return Stream.of(
        Job.streaming(),
        new Configuration(),
        Job.batch(),
        Job.batch().set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofSeconds(1)));
  }

  @ParameterizedTest
  @MethodSource("endings")
  void aBoundedJobShowsEveryRowWhenItEnds(Configuration config) throws Exception {
    StreamExecutionEnvironment env = Job.env(config);
    Events.rows(env.fromSequence(0, 999)).sinkTo(Events.sink(table).build());
    env.execute();

    assertThat(table.ids()).isEqualTo(range(0, 1000));
    assertThat(table.version()).isEqualTo(1);
    assertThat(table.latest().transactions().get(0).version()).isLessThan(10);
  }

  @Test
  void aJobWithoutAFinalCheckpointFailsRatherThanLoseItsLastRows() {
    StreamExecutionEnvironment env =
        Job.env(
            Job.streaming().set(CheckpointingOptions.ENABLE_CHECKPOINTS_AFTER_TASKS_FINISH, false));
    Events.rows(env.fromSequence(0, 9)).sinkTo(Events.sink(table).build());

    assertThatThrownBy(env::execute).hasStackTraceContaining("no checkpoint will follow");
  }

  @Test
  void aRestartWithoutStateUnderTheSameJobIdCommitsNewRows() throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.streaming());
    Events.rows(env.fromSequence(0, 9)).sinkTo(Events.sink(table).build()).uid("sink");
    var graph = env.getStreamGraph().getJobGraph();
    TestCluster.miniCluster().executeJobBlocking(graph);
    // A cluster refuses an id that it has seen, so the second run needs another cluster.
    var config =
        new MiniClusterConfiguration.Builder()
            .withRandomPorts()
            .setCommonBindAddress("localhost")
            .setNumSlotsPerTaskManager(2)
            .build();
    try (var other = new MiniCluster(config)) {
      other.start();
      other.executeJobBlocking(graph);
    }

    assertThat(table.ids()).hasSize(20);
    assertThat(table.latest().transactions()).hasSize(2);
  }

  @Test
  void twoSinksOfOneJobWriteOneTableUnderTwoAppIds() throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.batch());
    DeltaSink<RowData> sink = Events.sink(table).build();
    Events.rows(env.fromSequence(0, 49)).sinkTo(sink);
    Events.rows(env.fromSequence(50, 99)).sinkTo(sink);
    env.execute();

    assertThat(table.ids()).isEqualTo(range(0, 100));
    assertThat(table.latest().transactions()).hasSize(2);
  }

  @Test
  void columnsMatchByNameAndAnotherEngineMayAddOneMeanwhile() throws Exception {
    table.create(FlinkTypes.toDelta(type("PART STRING, Id BIGINT")), List.of(), Map.of());
    Feed<Long> feed = Events.feed(0, 1);
    Job job = Events.start(Job.streaming(), feed, Events.sink(table));
    job.checkpoint(feed);
    job.await(() -> table.version() == 1);
    table.alter(m -> m.withSchema(m.schema().add(new StructField("x", PrimitiveType.DATE, true))));
    feed.add(range(1, 2)).end();
    job.finish();

    assertThat(table.json())
        .containsExactlyInAnyOrder(
            "{'PART':'p0','Id':0,'x':null}", "{'PART':'p1','Id':1,'x':null}");
  }

  @Test
  void partitionValuesAreSpelledAndEscapedAsTheProtocolSays() throws Exception {
    RowType type =
        type("id BIGINT, d DATE, b BOOLEAN, n DECIMAL(5,3), t TIMESTAMP_LTZ(6), p STRING");
    Object day = (int) LocalDate.parse("2024-02-29").toEpochDay();
    Object number = DecimalData.fromBigDecimal(new BigDecimal("2.5"), 5, 3);
    Object time =
        TimestampData.fromInstant(
            ZonedDateTime.parse("2024-03-10T09:00+08:00[Asia/Shanghai]").toInstant());
    Events.write(
        type,
        DeltaSink.forRowData(table.path(), type).partitionBy("d", "b", "n", "t", "p"),
        row(1L, day, true, number, time, "a b/c:d%+"),
        row(2L, null, null, null, null, ""));

    AddFile full =
        table.files().stream().filter(f -> f.path().startsWith("d=2")).findAny().orElseThrow();
    assertThat(full.partitionValues())
        .isEqualTo(
            Map.of(
                "d",
                "2024-02-29",
                "b",
                "true",
                "n",
                "2.500",
                "t",
                "2024-03-10T01:00:00.000000Z",
                "p",
                "a b/c:d%+"));
    assertThat(full.path()).contains("/p=a%20b%252Fc%253Ad%2525+/");
    assertThat(Path.of(table.log().table().root().resolve(full.path()).toString()).getParent())
        .hasFileName("p=a b%2Fc%3Ad%25+")
        .isDirectory();
    assertThat(table.json()).contains("{'id':2,'d':null,'b':null,'n':null,'t':null,'p':null}");
  }

  @Test
  void partitionValuesAreKeyedByPhysicalNameUnderColumnMapping() throws Exception {
    Events.write(
        Events.TYPE,
        Events.sink(table).partitionBy("part").option("delta.columnMapping.mode", "name"),
        row(1L, "a"));

    String physical = table.latest().schema().field(1).physicalName();
    assertThat(physical).startsWith("col-");
    assertThat(table.files().get(0).partitionValues()).isEqualTo(Map.of(physical, "a"));
    assertThat(table.json()).containsExactly("{'id':1,'part':'a'}");
  }

  @Test
  void filesRollAtTheTargetSize() throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.batch()).setParallelism(1);
    DataStream<Long> scattered = env.fromSequence(0, 99_999).map(n -> n * 0x9E3779B97F4A7C15L);
    Events.rows(scattered)
        .sinkTo(Events.sink(table).option("sink.target-file-size", "200kb").build());
    env.execute();

    assertThat(table.files()).hasSizeBetween(3, 8).allMatch(file -> file.size() < 400_000);
    assertThat(table.rows()).hasSize(100_000);
  }

  @Test
  void anUpdateIsRefusedWithoutAKey() {
    RowData update = row(1L, "a");
    update.setRowKind(RowKind.UPDATE_AFTER);

    assertThatThrownBy(() -> Events.write(Events.TYPE, Events.sink(table), update))
        .hasStackTraceContaining("UPDATE_AFTER, but without a primary key");
  }

  @Test
  void aMistypedOptionIsRefusedWithTheNearestOne() {
    assertThatThrownBy(() -> Events.sink(table).option("mergeShema", "true").build())
        .hasMessageContaining("'mergeSchema'");
  }

  @Test
  void lineageNamesTheTableAndItsDeadLetters() {
    DeltaSink<RowData> sink =
        DeltaSink.forRowData("s3://lake/events", Events.TYPE)
            .option("sink.dead-letter-path", "/data/bad")
            .build();

    assertThat(((LineageVertexProvider) sink).getLineageVertex().datasets())
        .extracting(dataset -> dataset.namespace() + " " + dataset.name())
        .containsExactly("s3://lake /events", "file /data/bad");
  }
}
