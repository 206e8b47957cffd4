package dev.flinkdelta.rows.internal.files;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.parquet.ParquetFiles;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that one task hands to the task that commits: in this object if they are few, else in a
 * file in the table's folder. No commit names that file, so VACUUM removes one that is left over.
 */
public final class SideData implements Serializable {
  private static final long serialVersionUID = 1L;

  private final byte[] inline;
  private final @Nullable String file;
  private final long checksum;

  /** Reads the bytes to their end. */
  @FunctionalInterface
  public interface Reader {
    void read(DataInputStream in) throws IOException;
  }

  SideData(byte[] inline, @Nullable String file, long checksum) {
    this.inline = inline;
    this.file = file;
    this.checksum = checksum;
  }

  /** Hands the bytes to the reader, and fails afterwards if they were damaged. */
  public void read(TableRef table, Reader reader) throws IOException {
    if (file == null) {
      reader.read(new DataInputStream(new ByteArrayInputStream(inline)));
      return;
    }
    try (ReadableFile open = table.storage().open(table.root().child(file))) {
      CheckedInputStream checked =
          new CheckedInputStream(ParquetFiles.input(open).newStream(), new CRC32());
      reader.read(new DataInputStream(new BufferedInputStream(checked, 1 << 20)));
      if (checked.getChecksum().getValue() != checksum) {
        throw new IOException(open.location() + " is damaged: its checksum is wrong");
      }
    }
  }

  /** Deletes the file, if there is one. */
  public void discard(TableRef table) {
    if (file != null) {
      UncommittedFiles.delete(table, table.root().child(file));
    }
  }

  public void writeTo(DataOutput out) throws IOException {
    out.writeUTF(file == null ? "" : file);
    out.writeLong(checksum);
    out.writeInt(inline.length);
    out.write(inline);
  }

  public static SideData readFrom(DataInput in) throws IOException {
    String file = in.readUTF();
    long checksum = in.readLong();
    byte[] inline = new byte[in.readInt()];
    in.readFully(inline);
    return new SideData(inline, file.isEmpty() ? null : file, checksum);
  }
}
