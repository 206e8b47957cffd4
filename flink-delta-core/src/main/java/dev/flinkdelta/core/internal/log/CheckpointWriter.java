package dev.flinkdelta.core.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.action.StatsText;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.parquet.JsonRecordWriter;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.hadoop.ParquetWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes a snapshot as one Parquet file, streaming its files.
 *
 * <p>The other actions come first, so that opening the table reads one row group. A table with v2
 * checkpoints gets the v2 form under the classic name, which the protocol allows.
 */
public final class CheckpointWriter {
  private final Snapshot snapshot;
  private final boolean parsedStats;
  private final long now = System.currentTimeMillis();
  private long actions;
  private long liveFiles;

  private CheckpointWriter(Snapshot snapshot) {
    this.snapshot = snapshot;
    this.parsedStats = CheckpointSchema.hasParsedStats(snapshot.metadata());
  }

  /** Writes the checkpoint, and tells whether it was not there yet. */
  public static boolean write(Snapshot snapshot) throws IOException {
    snapshot.checkWritable();
    DeltaLog log = snapshot.log();
    log.table().backend().publish(log.table(), snapshot.version());
    Storage storage = log.table().storage();
    CheckpointWriter writer = new CheckpointWriter(snapshot);
    try {
      storage.putIfAbsent(
          log.folder().child(LogFile.prefix(snapshot.version()) + ".checkpoint.parquet"),
          writer::writeTo);
    } catch (FileAlreadyExistsException e) {
      return false;
    }
    if (log.lastCheckpointHint() < snapshot.version()) {
      ObjectNode hint =
          Json.object()
              .put("version", snapshot.version())
              .put("size", writer.actions)
              .put("numOfAddFiles", writer.liveFiles);
      storage.put(
          log.folder().child(DeltaLog.LAST_CHECKPOINT),
          Storage.Content.of((Json.write(hint) + "\n").getBytes(UTF_8)));
    }
    return true;
  }

  private void writeTo(OutputStream out) throws IOException {
    actions = 0;
    liveFiles = 0;
    Metadata metadata = snapshot.metadata();
    boolean v2 = snapshot.supports(TableFeature.V2_CHECKPOINT);
    long tombstonesSince = now - TableProperties.DELETED_FILE_RETENTION.get(metadata).toMillis();
    try (ParquetWriter<JsonNode> rows =
            JsonRecordWriter.open(out, CheckpointSchema.of(metadata, v2));
        CloseableIterator<FileAction> files = snapshot.filesAndTombstones()) {
      if (v2) {
        ObjectNode row = Json.object();
        row.putObject(CheckpointSchema.CHECKPOINT_METADATA).put("version", snapshot.version());
        rows.write(row);
        actions++;
      }
      for (Action action : state()) {
        rows.write(row(action));
      }
      while (files.hasNext()) {
        FileAction file = files.next();
        if (!(file instanceof RemoveFile tombstone)
            || tombstone.deletionTimestamp() > tombstonesSince) {
          rows.write(row(file));
        }
      }
    }
  }

  private List<Action> state() {
    Metadata metadata = snapshot.metadata();
    List<Action> state = new ArrayList<>(List.of(snapshot.protocol(), metadata));
    long since =
        TableProperties.TRANSACTION_RETENTION.isSet(metadata)
            ? now - TableProperties.TRANSACTION_RETENTION.get(metadata).toMillis()
            : -1;
    snapshot.transactions().stream()
        .filter(txn -> Objects.requireNonNullElse(txn.lastUpdated(), 0L) > since)
        .forEach(state::add);
    state.addAll(snapshot.domains());
    return state;
  }

  private ObjectNode row(Action action) {
    actions++;
    ObjectNode row = ActionJson.toNode(action);
    ObjectNode body = (ObjectNode) row.elements().next();
    if (action instanceof FileAction) {
      body.put("dataChange", false);
    }
    if (action instanceof AddFile add) {
      liveFiles++;
      if (parsedStats) {
        body.set(
            CheckpointSchema.STATS_PARSED,
            add.stats() == null ? null : StatsText.parseLeniently(add.stats()));
        Map<String, @Nullable String> values = new HashMap<>(add.partitionValues());
        values.values().removeIf(""::equals);
        body.set(CheckpointSchema.PARTITION_VALUES_PARSED, Json.object(values));
      }
    }
    return row;
  }
}
