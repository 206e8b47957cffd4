package dev.flinkdelta.core.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.StatsText;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.parquet.JsonRecordWriter;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import org.apache.parquet.hadoop.ParquetWriter;
import org.jspecify.annotations.Nullable;

/** Writes actions as the rows of a checkpoint or of a sidecar. Its stream stays open. */
final class CheckpointFile implements Closeable {
  private final ParquetWriter<JsonNode> out;
  private final boolean parsedStats;
  private long rows;
  private long adds;

  CheckpointFile(OutputStream out, StructType schema, Metadata metadata) throws IOException {
    this.out = JsonRecordWriter.open(out, schema);
    this.parsedStats = CheckpointSchema.hasParsedStats(metadata);
  }

  long rows() {
    return rows;
  }

  long adds() {
    return adds;
  }

  void writeCheckpointMetadata(long version) throws IOException {
    ObjectNode row = Json.object();
    row.putObject(CheckpointSchema.CHECKPOINT_METADATA).put("version", version);
    out.write(row);
    rows++;
  }

  void write(Action action) throws IOException {
    ObjectNode row = ActionJson.toNode(action);
    ObjectNode body = (ObjectNode) row.elements().next();
    if (action instanceof FileAction) {
      body.put("dataChange", false);
    }
    if (action instanceof AddFile add) {
      adds++;
      if (parsedStats) {
        body.set(
            CheckpointSchema.STATS_PARSED,
            add.stats() == null ? null : StatsText.parseLeniently(add.stats()));
        Map<String, @Nullable String> values = new HashMap<>(add.partitionValues());
        values.values().removeIf(""::equals);
        body.set(CheckpointSchema.PARTITION_VALUES_PARSED, Json.object(values));
      }
    }
    out.write(row);
    rows++;
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
