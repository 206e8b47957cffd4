package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.sink.internal.upsert.Item;
import dev.flinkdelta.sink.internal.upsert.ItemEngine;
import dev.flinkdelta.sink.internal.upsert.ItemTable;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each merge engine in real jobs: a failed commit, a rescale from a savepoint whose changes have
 * not landed, a second job, a DELETE and compactions. {@code -Dseeds=N} runs more.
 */
@ExtendWith(TestCluster.class)
class MergeModelTest {
  private static final int KEYS = 30;

  private final Feed<RowData> feed = new Feed<>(InternalTypeInfo.of(ItemTable.ROW_TYPE));
  private final Map<Long, Item> model = new HashMap<>();
  private final Map<Long, List<Item>> versions = new TreeMap<>();
  private final AtomicBoolean failNextCommit = new AtomicBoolean();

  @TempDir Path folder;
  private Random random;
  private ItemEngine engine;
  private ItemTable table;
  private int clock;

  static Stream<Arguments> cases() {
    return IntStream.range(0, Integer.getInteger("seeds", 1))
        .boxed()
        .flatMap(
            seed ->
                Stream.of(ItemEngine.AGGREGATION, ItemEngine.SEQUENCE_GROUP, ItemEngine.FIRST_ROW)
                    .map(engine -> Arguments.of(engine, seed)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void everyVersionMatchesTheModel(ItemEngine tested, int seed) throws Exception {
    engine = tested;
    random = new Random(31L * seed + engine.ordinal());
    Path path = folder.resolve("t");
    table =
        new ItemTable(
            path, engine.propertiesWith("flink.primaryKey=id", "delta.enableChangeDataFeed=true"));
    String faulty =
        FaultyStorage.at(
            path,
            (call, file) -> {
              if (call == FaultyStorage.Call.PUT_IF_ABSENT && failNextCommit.getAndSet(false)) {
                throw new IllegalStateException("A failure that the test asked for");
              }
            });

    Job job = start(Job.streaming(), faulty, 2);
    checkpoint(job);
    failNextCommit.set(true);
    checkpoint(job);
    assertThat(failNextCommit).isFalse();
    table.startCompaction().get();
    expect(List.of());
    checkpoint(job);

    // A savepoint commits nothing, so all that follows lands before its changes.
    List<RowData> unlanded = changes();
    String savepoint = job.savepoint(feed.add(unlanded), folder);
    job.cancel();
    List<RowData> others = changes();
    StreamExecutionEnvironment batch = Job.env(Job.batch()).setParallelism(1);
    new Feed<>(InternalTypeInfo.of(ItemTable.ROW_TYPE))
        .add(others)
        .bounded(batch)
        .sinkTo(DeltaSink.forRowData(path.toString(), ItemTable.ROW_TYPE).build())
        .setParallelism(2);
    batch.execute();
    expect(others);
    Spark.sql("DELETE FROM " + Spark.name(path) + " WHERE id % 4 = 0");
    model.keySet().removeIf(id -> id % 4 == 0);
    expect(List.of());
    table.startCompaction().get();
    expect(List.of());

    long before = table.log().latest().version();
    job = start(Job.from(savepoint), faulty, 3);
    job.await(() -> table.log().latest().version() > before);
    expect(unlanded);
    checkpoint(job);
    job.cancel();

    assertThat(versions.keySet())
        .as("one version for each step")
        .containsExactlyElementsOf(
            LongStream.rangeClosed(1, table.log().latest().version()).boxed().toList());
    for (Map.Entry<Long, List<Item>> version : versions.entrySet()) {
      assertThat(table.rows(table.log().snapshotAt(version.getKey())))
          .as("version %d", version.getKey())
          .containsExactlyInAnyOrderElementsOf(version.getValue());
    }
    List<String> remerged = versions.get(before + 1).stream().map(MergeModelTest::json).toList();
    assertThat(Spark.read(path, before + 1)).containsExactlyInAnyOrderElementsOf(remerged);
    assertThat(
            Spark.sql(
                """
        SELECT region, note, id, revision FROM table_changes('%s', 0) WHERE _commit_version <= %d GROUP BY ALL
        HAVING SUM(IF(_change_type IN ('insert', 'update_postimage'), 1, -1)) != 0"""
                    .formatted(Spark.name(path), before + 1)))
        .as("the net of the change feed")
        .containsExactlyInAnyOrderElementsOf(remerged);
  }

  private Job start(Configuration config, String path, int writers) throws Exception {
    StreamExecutionEnvironment env = Job.env(Job.restarting(config));
    feed.read(env)
        .sinkTo(DeltaSink.forRowData(path, ItemTable.ROW_TYPE).build())
        .uid("items")
        .setParallelism(writers);
    return new Job(env);
  }

  private void checkpoint(Job job) throws Exception {
    long before = table.log().latest().version();
    List<RowData> changes = changes();
    job.checkpoint(feed.add(changes));
    job.await(() -> table.log().latest().version() > before);
    expect(changes);
  }

  private List<RowData> changes() {
    return Stream.generate(
            () ->
                new Item(
                        random.nextBoolean() ? "us" : "eu",
                        "n" + clock++,
                        random.nextInt(KEYS),
                        random.nextInt(30))
                    .as(
                        engine.takesDeletes() && random.nextInt(8) == 0
                            ? RowKind.DELETE
                            : RowKind.INSERT))
        .limit(40)
        .toList();
  }

  /** Notes what the newest version must hold. */
  private void expect(List<RowData> changes) {
    for (RowData change : changes) {
      Item in = Item.from(change);
      model.compute(
          in.id(),
          (id, old) ->
              change.getRowKind() == RowKind.DELETE
                  ? null
                  : old == null ? in : engine.merge(old, in));
    }
    versions.put(table.log().latest().version(), List.copyOf(model.values()));
  }

  private static String json(Item item) {
    return "{\"region\":\"%s\",\"note\":\"%s\",\"id\":%d,\"revision\":%d}"
        .formatted(item.region(), item.note(), item.id(), item.revision());
  }
}
