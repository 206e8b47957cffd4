package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.GatherState;
import dev.flinkdelta.sink.internal.state.StateSerializers;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.time.TimePlan;
import dev.flinkdelta.sink.testing.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;

/**
 * One attempt of a job's gather and committer, called as Flink calls them, in any order that a test
 * wants. A row is an empty file named for it: the commit path never opens one.
 */
final class Run implements AutoCloseable {
  private static final Set<Run> OPEN = ConcurrentHashMap.newKeySet();

  private final TableRef table;
  private final WriteBasis basis;
  private final Gather gather;
  private final DeltaCommitter committer;
  private final List<Committable> pending = new ArrayList<>();
  private long checkpointId;

  /** What a checkpoint holds, as bytes. */
  static final class Saved {
    final long id;
    private final byte[] gather;
    private final List<byte[]> pending = new ArrayList<>();

    Saved(long id, GatherState state, List<Committable> committables) throws IOException {
      this.id = id;
      this.gather = StateSerializers.gatherStates().serialize(state);
      for (Committable committable : committables) {
        pending.add(StateSerializers.committables().serialize(committable));
      }
    }
  }

  static Run start(Table table, String... options) throws IOException {
    GatherState fresh = new GatherState(Gather.newAppId(), List.of(), List.of(), false);
    return restore(table, new Saved(0, fresh, List.of()), options);
  }

  static Run restore(Table table, Saved saved, String... options) throws IOException {
    Run run = new Run(table, saved, options);
    run.gather.checkPositions();
    run.commit();
    return run;
  }

  /** Loads the state, but checks and commits nothing yet. */
  Run(Table target, Saved saved, String... options) throws IOException {
    Snapshot latest = target.latest();
    Configuration config = new Configuration();
    for (int i = 0; i < options.length; i += 2) {
      config.setString(options[i], options[i + 1]);
    }
    table = latest.table();
    basis = WriteBasis.appendTo(latest);
    SinkSpec spec =
        new SinkSpec(table, config, latest.metadata(), WriteMode.APPEND, ZoneOffset.UTC);
    gather = new Gather(spec, StateSerializers.gatherStates().deserialize(2, saved.gather));
    committer =
        new DeltaCommitter(spec, TimePlan.NONE, "job", saved.id, new UnregisteredMetricsGroup());
    OPEN.add(this);
    checkpointId = saved.id;
    for (byte[] bytes : saved.pending) {
      pending.add(StateSerializers.committables().deserialize(2, bytes));
    }
  }

  static List<Integer> rows(Table table) {
    return table.files().stream()
        .map(file -> Integer.valueOf(file.path().substring(0, file.path().indexOf('-'))))
        .sorted()
        .toList();
  }

  Run write(int row) throws IOException {
    String name = row + "-" + UUID.randomUUID() + ".parquet";
    Files.createFile(Path.of(table.root().path(), name));
    AddFile file = AddFile.of(name, Map.of(), 0, 0, "{\"numRecords\":1}");
    gather.add(new WriteResult(table.root(), basis, List.of(file), List.of()));
    return this;
  }

  /** Uses up a checkpoint id whose barrier never reaches the gather. */
  void skipCheckpoint() {
    checkpointId++;
  }

  Saved barrier() throws IOException {
    pending.addAll(gather.checkpoint(++checkpointId, false));
    return new Saved(checkpointId, gather.state(), pending);
  }

  /** Tells the committer that the last checkpoint is complete. */
  void commit() throws IOException {
    while (!pending.isEmpty()) {
      committer.commit(pending.get(0));
      pending.remove(0);
    }
  }

  Saved checkpoint() throws IOException {
    Saved saved = barrier();
    commit();
    return saved;
  }

  @Override
  public void close() {
    OPEN.remove(this);
    committer.close();
  }

  /** Closes the attempts that a story abandoned, whose upkeep may still be writing. */
  static void closeAll() {
    OPEN.forEach(Run::close);
  }
}
