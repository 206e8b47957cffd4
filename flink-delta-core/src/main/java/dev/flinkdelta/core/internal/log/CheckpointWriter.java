package dev.flinkdelta.core.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.Sidecar;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Writes a snapshot as a checkpoint, streaming its files.
 *
 * <p>The other actions come first, so that opening the table reads one row group. A table with v2
 * checkpoints gets the v2 form under the classic name, which the protocol allows. Once such a table
 * is large, its files go to sidecars, which later checkpoints reuse.
 */
public final class CheckpointWriter {
  private final Snapshot snapshot;
  private final DeltaLog log;
  private final LogSegment segment;
  private long actions;
  private long liveFiles;

  private interface Rows {
    void writeTo(CheckpointFile file) throws IOException;
  }

  private interface FileSink {
    void accept(FileAction file) throws IOException;
  }

  CheckpointWriter(Snapshot snapshot, LogSegment segment) {
    this.snapshot = snapshot;
    this.log = snapshot.log();
    this.segment = segment;
  }

  /** Writes the checkpoint whatever it costs, and tells whether it was not there yet. */
  public static boolean write(Snapshot snapshot) throws IOException {
    return new Checkpoints().write(snapshot);
  }

  /** A table whose feature is being dropped has gone back to the classic policy. */
  static boolean isV2(Snapshot snapshot) {
    return snapshot.supports(TableFeature.V2_CHECKPOINT)
        && TableProperties.CHECKPOINT_POLICY.get(snapshot.metadata()).equalsIgnoreCase("v2");
  }

  /** Returns the time up to which tombstones have expired. */
  static long tombstonesSince(Metadata metadata) {
    return System.currentTimeMillis()
        - TableProperties.DELETED_FILE_RETENTION.get(metadata).toMillis();
  }

  /** Writes one file that holds all actions. */
  boolean writeWhole() throws IOException {
    return put(file -> replay(segment, file::write)) && point();
  }

  /** Writes the sidecars that a plan lacks, adds their indexes, and writes the checkpoint. */
  boolean writeWithSidecars(SidecarPlan plan, Map<String, SidecarIndex> indexes, int maxRows)
      throws IOException {
    List<Sidecar> sidecars = new ArrayList<>(plan.reused());
    BiConsumer<Sidecar, SidecarIndex> written =
        (sidecar, index) -> {
          sidecars.add(sidecar);
          indexes.put(sidecar.path(), index);
        };
    // Tombstones stay apart, because they rarely change and a scan does not need them.
    SidecarWriter adds = new SidecarWriter(snapshot, maxRows, written);
    SidecarWriter tombstones = new SidecarWriter(snapshot, maxRows, written);
    replay(plan.replay(), file -> (file instanceof AddFile ? adds : tombstones).write(file));
    adds.flush();
    tombstones.flush();
    // After a lost race the new sidecars are left to clean-up. The winner may be our own request,
    // sent twice.
    if (!put(
        file -> {
          for (Sidecar sidecar : sidecars) {
            file.write(sidecar);
          }
        })) {
      return false;
    } else if (!plan.reused().isEmpty()
        && log.stat(segment.checkpoint().get(0).location()).isEmpty()) {
      // Clean-up overtook us, and may have deleted sidecars that we name.
      log.table().storage().delete(log.checkpointFile(snapshot.version()));
      return false;
    }
    for (Sidecar sidecar : sidecars) {
      SidecarIndex index = Objects.requireNonNull(indexes.get(sidecar.path()));
      actions += index.rows();
      liveFiles += index.holdsTombstones() ? 0 : index.rows();
    }
    return point();
  }

  private void replay(LogSegment from, FileSink sink) throws IOException {
    long since = tombstonesSince(snapshot.metadata());
    try (CloseableIterator<FileAction> files = FileReplay.of(log, from, true)) {
      while (files.hasNext()) {
        FileAction file = files.next();
        if (!(file instanceof RemoveFile tombstone) || tombstone.deletionTimestamp() > since) {
          sink.accept(file);
        }
      }
    }
  }

  private boolean put(Rows files) throws IOException {
    try {
      log.table()
          .storage()
          .putIfAbsent(log.checkpointFile(snapshot.version()), out -> writeTo(out, files));
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  private void writeTo(OutputStream out, Rows files) throws IOException {
    Metadata metadata = snapshot.metadata();
    boolean v2 = isV2(snapshot);
    try (CheckpointFile file =
        new CheckpointFile(out, CheckpointSchema.of(metadata, v2), metadata)) {
      if (v2) {
        file.writeCheckpointMetadata(snapshot.version());
      }
      for (Action action : state()) {
        file.write(action);
      }
      files.writeTo(file);
      actions = file.rows();
      liveFiles = file.adds();
    }
  }

  /** Makes {@code _last_checkpoint} name this checkpoint, unless it names a later one. */
  private boolean point() throws IOException {
    if (new LogFolder(log.table()).hint().path("version").asLong(-1) < snapshot.version()) {
      ObjectNode hint =
          Json.object()
              .put("version", snapshot.version())
              .put("size", actions)
              .put("numOfAddFiles", liveFiles);
      log.table()
          .storage()
          .put(
              log.folder().child(LogFolder.LAST_CHECKPOINT),
              Storage.Content.of((Json.write(hint) + "\n").getBytes(UTF_8)));
    }
    return true;
  }

  private List<Action> state() {
    Metadata metadata = snapshot.metadata();
    List<Action> state = new ArrayList<>(List.of(snapshot.protocol(), metadata));
    long since =
        TableProperties.TRANSACTION_RETENTION.isSet(metadata)
            ? System.currentTimeMillis()
                - TableProperties.TRANSACTION_RETENTION.get(metadata).toMillis()
            : -1;
    snapshot.transactions().stream()
        .filter(txn -> Objects.requireNonNullElse(txn.lastUpdated(), 0L) > since)
        .forEach(state::add);
    state.addAll(snapshot.domains());
    return state;
  }
}
