package dev.flinkdelta.core.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Sidecar;
import dev.flinkdelta.core.internal.parquet.ParquetSchemas;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Writes file actions into as many new sidecars as they need. */
final class SidecarWriter {
  /** The tag that marks a sidecar as ours. Its value stands for the sidecar's columns. */
  static final String LAYOUT_TAG = "flink.layout";

  private final Snapshot snapshot;
  private final StructType schema;
  private final int maxRows;
  private final BiConsumer<Sidecar, SidecarIndex> written;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private @Nullable CheckpointFile file;
  private SidecarIndex.Builder index;

  SidecarWriter(Snapshot snapshot, int maxRows, BiConsumer<Sidecar, SidecarIndex> written) {
    this.snapshot = snapshot;
    this.schema = CheckpointSchema.ofSidecar(snapshot.metadata());
    this.maxRows = maxRows;
    this.written = written;
    this.index = new SidecarIndex.Builder(snapshot.table().root());
  }

  /** Readers take one schema for all sidecars, so only those of one layout may stand together. */
  static String layoutOf(Metadata metadata) {
    String columns = ParquetSchemas.of(CheckpointSchema.ofSidecar(metadata)).toString();
    return UUID.nameUUIDFromBytes(columns.getBytes(UTF_8)).toString();
  }

  void write(FileAction action) throws IOException {
    if (file == null) {
      file = new CheckpointFile(bytes, schema, snapshot.metadata());
    }
    file.write(action);
    index.add(action);
    if (file.rows() == maxRows) {
      flush();
    }
  }

  /** Stores the sidecar that is being filled, if there is one. */
  void flush() throws IOException {
    if (file == null) {
      return;
    }
    file.close();
    file = null;
    String name = LogFile.prefix(snapshot.version()) + "." + UUID.randomUUID() + ".parquet";
    try (OutputStream out =
        snapshot
            .table()
            .storage()
            .create(snapshot.log().folder().child(CheckpointReader.SIDECARS).child(name))) {
      bytes.writeTo(out);
    }
    written.accept(
        new Sidecar(
            name,
            bytes.size(),
            System.currentTimeMillis(),
            Map.of(LAYOUT_TAG, layoutOf(snapshot.metadata()))),
        index.build());
    bytes.reset();
    index = new SidecarIndex.Builder(snapshot.table().root());
  }
}
