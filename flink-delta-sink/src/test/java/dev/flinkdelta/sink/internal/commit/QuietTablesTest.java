package dev.flinkdelta.sink.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.Progress;
import dev.flinkdelta.sink.internal.state.StreamPosition;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.time.TimePlan;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checkpoints without rows for a table that a sink once routed rows to. */
class QuietTablesTest {
  @TempDir Path folder;
  private final Counter failures = new SimpleCounter();
  private Table table;
  private StreamPosition position;
  private DeltaCommitter committer;

  @BeforeEach
  void startCommitter() {
    table = Table.in(folder).create(FlinkTypes.toDelta(Events.TYPE), List.of(), Map.of());
    Snapshot first = table.latest();
    position = new StreamPosition(first.table().root(), first.metadata().id(), "job", 1, 0);
    SinkSpec spec =
        new SinkSpec(
            TableRef.of(folder.toString()),
            new Configuration().set(TimeOptions.WATERMARK_INTERVAL, Duration.ZERO),
            first.metadata(),
            WriteMode.APPEND,
            ZoneOffset.UTC);
    UnregisteredMetricsGroup metrics =
        new UnregisteredMetricsGroup() {
          @Override
          public Counter counter(String name) {
            return name.equals("numProgressFailures") ? failures : new SimpleCounter();
          }
        };
    committer = new DeltaCommitter(spec, TimePlan.NONE, "job", 0, metrics);
  }

  @AfterEach
  void stopCommitter() {
    committer.close();
  }

  @Test
  void aTableThatIsDeletedIsNoFailure() throws IOException {
    checkpoint(2);
    assertThat(table.version()).isOne();
    table.drop();

    checkpoint(3);
    checkpoint(4);

    assertThat(failures.getCount()).isZero();
    assertThat(table.version()).isEqualTo(-1);
  }

  @Test
  void theLogRemembersThatALeaseWasExtended() throws IOException {
    Transaction.on(table.latest())
        .add(new WriterWatermark("dead", 1, 1_000, 2_000).actions())
        .add(new WriterWatermark("job", 1, 1_001, 2_001).actions())
        .commit();
    assertThat(Watermarks.of(table.latest()).writers()).noneMatch(WriterWatermark::isExtended);

    checkpoint(2);

    assertThat(Watermarks.of(table.latest()).writers())
        .filteredOn(WriterWatermark::isExtended)
        .extracting(WriterWatermark::writer)
        .containsExactly("dead");
  }

  /** The watermark is the checkpoint's id. */
  private void checkpoint(long id) throws IOException {
    committer.commit(
        new Committable(position, id, "", 0, true, List.of(), new Progress(id, false, false)));
  }
}
