package dev.flinkdelta.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.internal.upsert.Item;
import dev.flinkdelta.sink.internal.upsert.ItemTable;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class UpsertJobTest {
  private final Feed<RowData> feed = new Feed<>(InternalTypeInfo.of(ItemTable.ROW_TYPE));

  @TempDir Path folder;

  private ItemTable table;

  @BeforeEach
  void createTable() {
    table = new ItemTable(folder.resolve("items"));
  }

  @Test
  void aDeleteAtTenOutranksALaterUpdateAtFiveAlsoAfterARescale() throws Exception {
    DeltaSinkBuilder<RowData> sink = sink().option("sink.ordering-column", "revision");
    feed.add(rows(0, 20, 1, RowKind.INSERT)).add(rows(0, 20, 10, RowKind.DELETE));
    String savepoint = start(Job.streaming(), sink, 1).stop(feed, false, folder);

    feed.add(rows(0, 20, 5, RowKind.UPDATE_AFTER)).add(rows(0, 1, 11, RowKind.UPDATE_AFTER));
    start(Job.from(savepoint), sink, 3).stop(feed, false, folder);

    assertThat(table.rows()).containsExactly(Item.of(0, 11));
  }

  @Test
  void aTombstoneExpires() throws Exception {
    DeltaSinkBuilder<RowData> sink =
        sink().option("sink.ordering-column", "revision").option("sink.tombstone-ttl", "1 ms");
    Job job = start(Job.streaming(), sink, 1);
    job.checkpoint(feed.add(rows(0, 1, 10, RowKind.DELETE)));
    job.await(() -> table.log().latest().version() == 1);
    feed.add(rows(0, 1, 5, RowKind.UPDATE_AFTER));
    job.stop(feed, false, folder);

    assertThat(table.rows()).containsExactly(Item.of(0, 5));
  }

  @Test
  void anUpdateToAnOlderRevisionDoesNotDeleteTheNewerRow() throws Exception {
    feed.add(rows(0, 1, 10, RowKind.INSERT))
        .add(rows(0, 1, 10, RowKind.UPDATE_BEFORE))
        .add(rows(0, 1, 5, RowKind.UPDATE_AFTER));
    run(sink().option("sink.ordering-column", "revision"));

    assertThat(table.rows()).containsExactly(Item.of(0, 10));
  }

  @Test
  void aLoneRetractionDeletesItsRowAndOutranksOlderChanges() throws Exception {
    table.append(Item.of(0, 5), Item.of(1, 5), Item.of(2, 9), Item.of(3, 5));
    feed.add(rows(0, 4, 5, RowKind.UPDATE_BEFORE))
        .add(rows(0, 1, 4, RowKind.INSERT))
        .add(rows(1, 2, 4, RowKind.UPDATE_BEFORE))
        .add(rows(1, 2, 5, RowKind.UPDATE_AFTER))
        .add(rows(3, 4, 7, RowKind.UPDATE_AFTER));

    run(sink().option("sink.ordering-column", "revision"));

    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(2, 9), Item.of(3, 7));
  }

  @Test
  void anUpdateWhoseHalvesASavepointSeparatesIsStillAnUpdate() throws Exception {
    DeltaSinkBuilder<RowData> sink = sink().option("sink.ordering-column", "revision");
    feed.add(rows(0, 4, 10, RowKind.INSERT)).add(rows(0, 4, 10, RowKind.UPDATE_BEFORE));
    String savepoint = start(Job.streaming(), sink, 1).stop(feed, false, folder);

    feed.add(rows(0, 1, 5, RowKind.UPDATE_AFTER))
        .add(List.of(new Item("us", "same revision", 1, 10).as(RowKind.UPDATE_AFTER)))
        .add(rows(2, 3, 11, RowKind.UPDATE_AFTER));
    start(Job.from(savepoint), sink, 3).stop(feed, false, folder);

    assertThat(table.rows())
        .containsExactlyInAnyOrder(
            Item.of(0, 10), new Item("us", "same revision", 1, 10), Item.of(2, 11));
  }

  @Test
  void inBatchModeTheHalvesOfAnUpdateKeepTheirOrder() throws Exception {
    feed.add(rows(0, 200, 1, RowKind.INSERT))
        .add(rows(0, 200, 1, RowKind.UPDATE_BEFORE))
        .add(rows(0, 100, 1, RowKind.UPDATE_AFTER));
    StreamExecutionEnvironment env = Job.env(Job.batch()).setParallelism(1);
    feed.bounded(env).sinkTo(sink().option("sink.ordering-column", "revision").build());
    env.execute();

    assertThat(table.rows())
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(0, 100).mapToObj(id -> Item.of(id, 1)).toList());
  }

  @ParameterizedTest(name = "ordered {0}, a checkpoint between the halves {1}")
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void anUpdateWhoseNewRowIsADeadLetterKeepsTheOldRow(boolean ordered, boolean apart)
      throws Exception {
    table.append(Item.of(0, 1), Item.of(1, 1), Item.of(2, 1), Item.of(3, 1));
    table.set("delta.constraints.small", "revision < 100");
    String dead = folder.resolve("dead").toString();
    DeltaSinkBuilder<RowData> sink = sink().option("sink.dead-letter-path", dead);
    Job job =
        start(Job.streaming(), ordered ? sink.option("sink.ordering-column", "revision") : sink, 1);

    feed.add(rows(0, 4, 1, RowKind.UPDATE_BEFORE));
    if (apart) {
      job.checkpoint(feed);
    }
    feed.add(rows(0, 2, 100, RowKind.UPDATE_AFTER))
        .add(rows(1, 2, 100, RowKind.UPDATE_BEFORE))
        .add(rows(1, 2, 101, RowKind.UPDATE_AFTER))
        .add(rows(2, 3, 2, RowKind.UPDATE_AFTER));
    job.stop(feed, false, folder);

    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(0, 1), Item.of(1, 1), Item.of(2, 2));
    assertThat(TableRef.of(dead).log().latest().files().toList())
        .extracting(AddFile::numRecords)
        .containsExactly(OptionalLong.of(3));
  }

  @Test
  void aRetractionMovesARowToItsNewKeyAndADeleteNeedsOnlyTheKey() throws Exception {
    table.append(Item.of(0, 1), Item.of(7, 1));
    feed.add(rows(0, 1, 1, RowKind.UPDATE_BEFORE))
        .add(rows(1, 2, 1, RowKind.UPDATE_AFTER))
        .add(List.of(GenericRowData.ofKind(RowKind.DELETE, null, null, 7L, null)));
    run(sink());

    assertThat(table.rows()).containsExactly(Item.of(1, 1));
  }

  @Test
  void aNullKeyFailsTheJobOrBecomesADeadLetter() throws Exception {
    feed.add(rows(0, 1, 1, RowKind.INSERT)).add(List.of(GenericRowData.of(null, null, null, 1)));
    assertThatThrownBy(() -> run(sink())).hasStackTraceContaining("column `id` is NULL");
    assertThat(table.rows()).isEmpty();

    String dead = folder.resolve("dead").toString();
    run(sink().option("sink.dead-letter-path", dead));
    assertThat(table.rows()).containsExactly(Item.of(0, 1));
    assertThat(TableRef.of(dead).log().latest().files().toList())
        .extracting(AddFile::numRecords)
        .containsExactly(OptionalLong.of(1));
  }

  @Test
  void aBatchJobThatDeclaresNoKeyFollowsTheTables() throws Exception {
    table.set("flink.primaryKey", "id");
    table.append(LongStream.range(0, 50).mapToObj(id -> Item.of(id, 1)).toArray(Item[]::new));
    feed.add(rows(25, 75, 2, RowKind.INSERT));
    StreamExecutionEnvironment env = Job.env(Job.batch());
    feed.bounded(env).sinkTo(DeltaSink.forRowData(path(), ItemTable.ROW_TYPE).build());
    env.execute();

    assertThat(table.rows())
        .containsExactlyInAnyOrderElementsOf(
            LongStream.range(0, 75).mapToObj(id -> Item.of(id, id < 25 ? 1 : 2)).toList());
  }

  @Test
  void anOverwriteKeepsEachKeysLastRowAcrossCheckpoints() throws Exception {
    table.append(Item.of(99, 1));
    StreamExecutionEnvironment env = Job.env(Job.streaming());
    env.enableCheckpointing(10).setParallelism(1);
    env.fromSequence(0, 199)
        .map(
            number -> {
              Thread.sleep(2);
              return Item.of(number % 2, number.intValue()).as(RowKind.INSERT);
            },
            InternalTypeInfo.of(ItemTable.ROW_TYPE))
        .sinkTo(sink().overwrite().build());
    env.execute();

    assertThat(table.rows()).containsExactlyInAnyOrder(Item.of(0, 198), Item.of(1, 199));
  }

  @ParameterizedTest(name = "restored with {0} writers")
  @ValueSource(ints = {1, 2, 3})
  void aRestoredOverwriteAddsToWhatItHadSummed(int writers) throws Exception {
    sumRevisions();
    feed.declareBounded();
    Job job = start(Job.streaming(), sink().overwrite(), 2);
    job.checkpoint(feed.add(rows(0, 4000, 1, RowKind.INSERT)));
    String savepoint = job.stop(feed.add(rows(0, 4000, 2, RowKind.INSERT)), false, folder);

    job = start(Job.from(savepoint), sink().overwrite(), writers);
    job.checkpoint(feed.add(rows(0, 6000, 4, RowKind.INSERT)));
    feed.add(rows(0, 1000, 8, RowKind.INSERT)).end();
    job.finish();

    assertThat(new HashSet<>(table.rows()))
        .hasSameSizeAs(table.rows())
        .isEqualTo(
            LongStream.range(0, 6000)
                .mapToObj(
                    id ->
                        id < 1000
                            ? new Item("eu", "r8", id, 15)
                            : new Item("eu", "r4", id, id < 4000 ? 7 : 4))
                .collect(Collectors.toSet()));
  }

  @Test
  void aBatchOverwriteSumsWithoutCopyingItsChanges() throws Exception {
    Queue<String> created = new ConcurrentLinkedQueue<>();
    table =
        new ItemTable(
            FaultyStorage.at(
                folder.resolve("watched"),
                (call, file) -> {
                  if (call == FaultyStorage.Call.CREATE) {
                    created.add(file.name());
                  }
                }));
    sumRevisions();
    feed.add(rows(0, 8000, 1, RowKind.INSERT)).add(rows(0, 8000, 2, RowKind.INSERT));
    StreamExecutionEnvironment env = Job.env(Job.batch()).setParallelism(2);
    feed.bounded(env).sinkTo(sink().overwrite().build());
    env.execute();

    assertThat(table.rows()).hasSize(8000).allMatch(item -> item.revision() == 3);
    assertThat(created).isNotEmpty().noneMatch(name -> name.startsWith("merged_changes"));
  }

  private void sumRevisions() throws IOException {
    table.append(Item.of(0, 99));
    table.set("merge-engine", "aggregation");
    table.set("fields.revision.aggregate-function", "sum");
  }

  @Test
  void jobsThatCannotKeepOneRowPerKeyAreRefusedBeforeTheyStart() {
    assertThatThrownBy(() -> run(sink().primaryKey("nope"))).hasMessageContaining("`nope`");
    assertThatThrownBy(() -> run(sink().primaryKey().option("sink.ordering-column", "revision")))
        .hasMessageContaining("there is no primary key");
    StreamExecutionEnvironment env = Job.env(Job.batch());
    feed.bounded(env)
        .sinkTo(sink().overwrite().option("partitionOverwriteMode", "dynamic").build());
    assertThatThrownBy(env::execute).hasMessageContaining("the part that stays");
    table.set("flink.primaryKey", "note");
    assertThatThrownBy(() -> run(sink())).hasMessageContaining("the table's is [note]");
  }

  private String path() {
    return table.ref().root().toString();
  }

  private DeltaSinkBuilder<RowData> sink() {
    return DeltaSink.forRowData(path(), ItemTable.ROW_TYPE).primaryKey("id");
  }

  private void run(DeltaSinkBuilder<RowData> sink) throws Exception {
    feed.end();
    start(new Configuration(), sink, 2).finish();
  }

  private Job start(Configuration config, DeltaSinkBuilder<RowData> sink, int writers)
      throws Exception {
    StreamExecutionEnvironment env = Job.env(config.set(PipelineOptions.AUTO_GENERATE_UIDS, false));
    feed.read(env).sinkTo(sink.build()).uid("items").setParallelism(writers);
    return new Job(env);
  }

  private static List<RowData> rows(long from, long to, int revision, RowKind kind) {
    return LongStream.range(from, to).mapToObj(id -> Item.of(id, revision).as(kind)).toList();
  }
}
