package dev.flinkdelta.sink;

import static dev.flinkdelta.sink.testing.Feed.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Feed;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Table;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestCluster.class)
class SavepointTest {
  @TempDir Path folder;
  private Table table;
  private final Feed<Long> feed = Events.feed(0, 10);

  @BeforeEach
  void nameTable() {
    table = Table.in(folder);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stoppingShowsEveryRowWithAndWithoutDrain(boolean drain) throws Exception {
    Events.start(Job.streaming(), feed, Events.sink(table)).stop(feed, drain, folder);

    assertThat(table.ids()).isEqualTo(range(0, 10));
    assertThat(table.latest().transactions().get(0).version()).isLessThan(10);
  }

  @Test
  void rescalingKeepsTheStreamsIdentityAndCommitsWhatWasPending() throws Exception {
    Job first = Events.start(Job.streaming(), feed, Events.sink(table));
    String pending = first.savepoint(feed, folder);
    first.cancel();
    assertThat(table.ids()).isEmpty();

    feed.add(range(10, 20));
    String committed =
        Events.start(
                Job.from(pending).set(CoreOptions.DEFAULT_PARALLELISM, 5), feed, Events.sink(table))
            .stop(feed, false, folder);
    feed.add(range(20, 30)).end();
    Events.start(
            Job.from(committed).set(CoreOptions.DEFAULT_PARALLELISM, 1), feed, Events.sink(table))
        .finish();

    assertThat(table.ids()).isEqualTo(range(0, 30));
    assertThat(table.files()).hasSize(2 + 5 + 1);
    assertThat(table.latest().transactions()).hasSize(1);
  }

  @Test
  void aRestoredWriterStaysAliveBeforeItsInputHasAWatermarkAgain() throws Exception {
    String savepoint = stopAfterFeed(Job.streaming(), context -> new IdsAsWatermarks());
    WriterWatermark before = Watermarks.of(table.latest()).writers().get(0);

    feed.add(range(10, 20));
    stopAfterFeed(Job.from(savepoint), WatermarkStrategy.noWatermarks());

    WriterWatermark after = Watermarks.of(table.latest()).find(before.writer()).orElseThrow();
    assertThat(after.watermark()).isEqualTo(before.watermark());
    assertThat(after.aliveUntil()).isGreaterThan(before.aliveUntil());
  }

  private String stopAfterFeed(Configuration config, WatermarkStrategy<Long> watermarks)
      throws Exception {
    StreamExecutionEnvironment env = Job.env(config);
    Events.rows(feed.read(env).assignTimestampsAndWatermarks(watermarks).setParallelism(1))
        .sinkTo(Events.sink(table).build())
        .uid("sink");
    return new Job(env).stop(feed, false, folder);
  }

  private static final class IdsAsWatermarks implements WatermarkGenerator<Long> {
    @Override
    public void onEvent(Long id, long timestamp, WatermarkOutput output) {
      output.emitWatermark(new Watermark(id));
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {}
  }

  @Test
  void anOlderSavepointStopsTheJobUnlessARewindIsAllowed() throws Exception {
    Job first = Events.start(Job.streaming(), feed, Events.sink(table));
    String older = first.savepoint(feed, folder);
    feed.add(range(10, 20)).end();
    first.finish();

    feed.add(range(20, 30));
    assertThatThrownBy(() -> Events.start(Job.from(older), feed, Events.sink(table)).finish())
        .hasStackTraceContaining("started from an older savepoint")
        .hasStackTraceContaining("'sink.allow-rewind'");
    assertThat(table.ids()).isEqualTo(range(0, 20));

    Events.start(Job.from(older), feed, Events.sink(table).option("sink.allow-rewind", "true"))
        .finish();
    assertThat(table.ids())
        .isEqualTo(Stream.concat(range(0, 30).stream(), range(10, 20).stream()).sorted().toList());
    assertThat(table.latest().transactions()).hasSize(2);
  }

  @Test
  void aTableRecreatedUnderARunningSinkGetsNoCommit() throws Exception {
    Job job = Events.start(Job.streaming(), feed, Events.sink(table));
    job.checkpoint(feed);
    job.await(() -> table.version() == 1);
    // The version shows before its commit returns. The committer passes this barrier only after.
    job.checkpoint(feed);
    table.drop();
    table.create(FlinkTypes.toDelta(Events.TYPE), List.of(), Map.of());
    feed.add(range(10, 20)).end();

    assertThatThrownBy(job::finish).hasStackTraceContaining("dropped and recreated");
    assertThat(table.version()).isZero();
  }
}
