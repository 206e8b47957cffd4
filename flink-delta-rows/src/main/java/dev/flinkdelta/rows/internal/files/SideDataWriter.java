package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.log.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.UUID;
import java.util.zip.CRC32;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Writes one {@link SideData} after another. */
public final class SideDataWriter implements Closeable {
  private static final int INLINE_BYTES = 64 << 10;

  private final TableRef table;
  private final String kind;
  private final DataOutputSerializer buffer = new DataOutputSerializer(256);
  private final CRC32 checksum = new CRC32();
  private String name = "";
  private @Nullable OutputStream file;

  /** Prepares to write side data, whose files are named after their kind. */
  public SideDataWriter(TableRef table, String kind) {
    this.table = table;
    this.kind = kind;
  }

  /** Returns where to write the next record. */
  public DataOutputView next() throws IOException {
    if (buffer.length() >= INLINE_BYTES) {
      spill();
    }
    return buffer;
  }

  public SideData finish() throws IOException {
    if (file == null) {
      SideData inline = new SideData(buffer.getCopyOfBuffer(), null, 0);
      buffer.clear();
      return inline;
    }
    spill().close();
    file = null;
    return new SideData(new byte[0], name, checksum.getValue());
  }

  private OutputStream spill() throws IOException {
    if (file == null) {
      name = kind + "-" + UUID.randomUUID() + ".bin";
      file = table.storage().create(table.root().child(name));
      checksum.reset();
    }
    checksum.update(buffer.getSharedBuffer(), 0, buffer.length());
    file.write(buffer.getSharedBuffer(), 0, buffer.length());
    buffer.clear();
    return file;
  }

  /** Drops what is unfinished. */
  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
      file = null;
      UncommittedFiles.delete(table, table.root().child(name));
    }
  }
}
