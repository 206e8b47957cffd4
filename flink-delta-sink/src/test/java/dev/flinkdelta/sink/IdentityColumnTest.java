package dev.flinkdelta.sink;

import static dev.flinkdelta.sink.testing.Feed.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.schema.IdentityMarks;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.internal.RestoreAwareSink;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.write.RowInput;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Table;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class IdentityColumnTest {
  private static final StructType SCHEMA =
      StructType.of(
          new IdentityColumn(1, 1, false, null, null)
              .applyTo(new StructField("seq", PrimitiveType.LONG, false)),
          new StructField("id", PrimitiveType.LONG, true),
          new StructField("part", PrimitiveType.STRING, true));

  @TempDir Path folder;
  private final Feed<Long> feed = Events.feed(0, 10);

  @Test
  void valuesStayUniqueThroughACrashRescalingAndAnotherWriter() throws Exception {
    Table table = Table.in(folder).create(SCHEMA, List.of(), Map.of());
    Job first = Events.start(Job.streaming(), feed, Events.sink(table));
    first.checkpoint(feed);
    first.await(() -> table.ids().size() == 10);
    long reserved = reservations(table);
    feed.add(range(10, 20));
    first.checkpoint(feed);
    first.await(() -> table.ids().size() == 20);
    assertThat(reservations(table)).isEqualTo(reserved);

    Events.write(Events.TYPE, Events.sink(table), Events.row(100L, "batch"));
    feed.add(range(20, 30));
    String pending = first.savepoint(feed, folder);
    first.cancel();
    feed.add(range(30, 40)).end();
    Events.start(
            Job.from(pending).set(CoreOptions.DEFAULT_PARALLELISM, 5), feed, Events.sink(table))
        .finish();

    long mark = IdentityColumn.of(table.latest().schema().field(0)).orElseThrow().mark();
    assertThat(sequence(table))
        .hasSize(41)
        .doesNotHaveDuplicates()
        .allMatch(value -> value <= mark);
  }

  @Test
  void aJobThatMakesTheTableRepeatsNoValueAfterARestore() throws Exception {
    AtomicBoolean crash = new AtomicBoolean();
    Table table =
        new Table(
            FaultyStorage.at(
                folder,
                (call, file) -> {
                  if (call == FaultyStorage.Call.CREATE && crash.getAndSet(false)) {
                    throw new IllegalStateException("Injected");
                  }
                }));
    feed.declareBounded();
    Job job = create(table, Job.restarting(Job.streaming()));
    job.checkpoint(feed);
    crash.set(true);
    feed.add(range(10, 20)).end();
    job.finish();

    assertThat(crash).isFalse();
    assertThat(sequence(table)).hasSize(20).doesNotHaveDuplicates();
  }

  @Test
  void aJobThatReplacesTheTableRepeatsNoValueAfterARescale() throws Exception {
    Table table = Table.in(folder).create(SCHEMA, List.of(), Map.of());
    feed.declareBounded();
    String savepoint = create(table, Job.streaming()).stop(feed, false, folder);
    feed.add(range(10, 20)).end();
    create(table, Job.from(savepoint).set(CoreOptions.DEFAULT_PARALLELISM, 5)).finish();

    assertThat(sequence(table)).hasSize(20).doesNotHaveDuplicates();
  }

  /** The writers' task has no other operator, and so no state of another's. */
  private Job create(Table table, Configuration config) throws Exception {
    SinkSpec spec =
        new SinkSpec(
            table.log().table(),
            new Configuration(),
            Metadata.create(SCHEMA, List.of(), Map.of()),
            WriteMode.of(WriteMode.Kind.CREATE_OR_REPLACE),
            ZoneOffset.UTC);
    StreamExecutionEnvironment env = Job.env(config);
    Events.rows(feed.read(env))
        .sinkTo(RestoreAwareSink.ifNeeded(spec, new RowInput(Events.TYPE)))
        .uid("sink");
    return new Job(env);
  }

  @Test
  void valuesThatWereReservedBeforeAReplacementAreNotCommitted() throws Exception {
    Table table = Table.in(folder).create(SCHEMA, List.of(), Map.of());
    Job job = Events.start(Job.streaming(), feed, Events.sink(table));
    job.checkpoint(feed);
    job.await(() -> table.ids().size() == 10);
    table.alter(
        metadata ->
            IdentityMarks.map(metadata, (field, column) -> column.inSeries("after a replacement")));
    feed.add(range(10, 20)).end();

    assertThatThrownBy(job::finish)
        .hasStackTraceContaining("identity values of `seq` have started anew");
    assertThat(table.ids()).hasSize(10);
  }

  @Test
  void recordsGetValuesFromOneRangeWhileTheSchemaGrows() throws Exception {
    Table table = Table.in(folder).create(SCHEMA, List.of(), Map.of());
    StreamExecutionEnvironment env = Job.env(new Configuration()).setParallelism(1);
    env.fromData("{\"id\":1}", "{\"id\":2,\"more\":true}", "{\"id\":3}")
        .sinkTo(DeltaSink.forJson(table.path()).build());
    env.execute();

    assertThat(sequence(table)).containsExactlyInAnyOrder(1L, 2L, 3L);
  }

  private static List<Long> sequence(Table table) {
    return table.rows().stream().map(row -> row.getLong(0)).toList();
  }

  private static long reservations(Table table) {
    return LongStream.rangeClosed(1, table.version())
        .filter(version -> table.log().commit(version).first(Metadata.class).isPresent())
        .count();
  }
}
