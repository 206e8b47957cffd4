package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Events;
import dev.flinkdelta.benchmarks.harness.Series;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.sink.internal.commit.DeltaCommitter;
import dev.flinkdelta.sink.internal.commit.Gather;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.GatherState;
import dev.flinkdelta.sink.internal.state.StateSerializers;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.time.TimePlan;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

/** The real gatherer and committer, fed the made-up results of a job too large to run here. */
final class ManyWriters implements Workload {
  private static final int CHECKPOINTS = 9;
  private static final int FILES_PER_WRITER = 10;

  @Override
  public String name() {
    return "many-writers";
  }

  @Override
  public String description() {
    return "Gathering and committing one checkpoint of 1,000 simulated writers with 10 files each.";
  }

  @Override
  public List<String> contenders() {
    return List.of(US);
  }

  @Override
  public void run(Trial trial) throws Exception {
    long writers = trial.scaled(1000);
    TableRef table = TableRef.of(trial.folder().toString());
    DeltaLog log = table.log();
    Metadata metadata =
        Metadata.create(FlinkTypes.toDelta(new Events().rowType()), List.of(), Map.of());
    WriteBasis basis = WriteBasis.appendTo(Transaction.create(log, metadata).commit().snapshot());
    AddFile model = realFile(table, metadata);
    SinkSpec spec =
        new SinkSpec(table, new Configuration(), metadata, WriteMode.APPEND, ZoneOffset.UTC);
    Gather gather =
        new Gather(spec, new GatherState(Gather.newAppId(), List.of(), List.of(), false));
    DeltaCommitter committer =
        new DeltaCommitter(spec, TimePlan.NONE, "job", 0, new UnregisteredMetricsGroup());
    List<Double> gatherTimes = new ArrayList<>();
    List<Double> commitTimes = new ArrayList<>();
    byte[][] state = new byte[1][];
    try {
      for (int checkpoint = 1; checkpoint <= CHECKPOINTS; checkpoint++) {
        List<byte[]> results = new ArrayList<>();
        for (long writer = 0; writer < writers; writer++) {
          results.add(result(table, basis, model));
        }
        long id = checkpoint;
        gatherTimes.add(Trial.millis(() -> state[0] = gather(gather, results, id)));
        // In a job, the writers' messages are gone by now.
        results.clear();
        commitTimes.add(
            Trial.millis(
                () -> committer.commit(StateSerializers.committables().deserialize(1, state[0]))));
      }
    } finally {
      committer.close();
    }
    trial.report("commit ms", Series.median(commitTimes));
    trial.report("gather ms", Series.median(gatherTimes));
    trial.report("state MB", state[0].length / 1e6);
    trial.report("log entry MB", log.commit(1).file().size() / 1e6);
    LongAdder live = new LongAdder();
    log.latest().files().drain(file -> live.increment());
    Trial.verify("the number of files", live.sum(), CHECKPOINTS * writers * FILES_PER_WRITER);
  }

  private static byte[] gather(Gather gather, List<byte[]> results, long checkpoint)
      throws IOException {
    for (byte[] result : results) {
      gather.add(StateSerializers.results().deserialize(1, result));
    }
    Committable committable = gather.checkpoint(checkpoint, false).get(0);
    return StateSerializers.committables().serialize(committable);
  }

  private static byte[] result(TableRef table, WriteBasis basis, AddFile model) throws IOException {
    List<FileAction> files = new ArrayList<>();
    for (int i = 0; i < FILES_PER_WRITER; i++) {
      String path = "part-" + UUID.randomUUID() + ".snappy.parquet";
      files.add(AddFile.of(path, Map.of(), model.size(), model.modificationTime(), model.stats()));
    }
    return StateSerializers.results()
        .serialize(new WriteResult(table.root(), basis, files, List.of()));
  }

  private static AddFile realFile(TableRef table, Metadata metadata) {
    Events events = new Events();
    try (TableFileWriter writer =
        new TableFileWriter(
            table.storage(), table.root(), metadata, events.rowType(), WriteOptions.DEFAULT)) {
      for (long row = 0; row < 1000; row++) {
        writer.write(events.map(row));
      }
      return writer.finish().addFiles(true).get(0);
    }
  }
}
