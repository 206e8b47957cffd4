package dev.flinkdelta.core.internal.dv;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.log.TableRef;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes vectors into one new file, which must be closed before a commit names them. */
public final class DeletionVectorWriter implements Closeable {
  private static final int FORMAT_VERSION = 1;

  private final TableRef table;
  private final UUID id = UUID.randomUUID();
  private @Nullable DataOutputStream out;

  /** Prepares a file, which is created only if a vector is written. */
  public DeletionVectorWriter(TableRef table) {
    this.table = table;
  }

  public DeletionVector write(RoaringBitmap positions) throws IOException {
    if (out == null) {
      out =
          new DataOutputStream(
              new BufferedOutputStream(
                  table.storage().create(table.root().child(DeletionVectors.fileName(id)))));
      out.writeByte(FORMAT_VERSION);
    }
    byte[] bytes = serialize(positions);
    int offset = out.size();
    out.writeInt(bytes.length);
    out.write(bytes);
    out.writeInt(DeletionVectors.checksum(bytes));
    byte[] name =
        ByteBuffer.allocate(16)
            .putLong(id.getMostSignificantBits())
            .putLong(id.getLeastSignificantBits())
            .array();
    return new DeletionVector(
        "u", Z85.encode(name), offset, bytes.length, positions.getLongCardinality());
  }

  /** Returns a vector that lives in its descriptor, for passing positions around in a job. */
  public static DeletionVector inline(RoaringBitmap positions) {
    byte[] bytes = serialize(positions);
    return new DeletionVector(
        "i", Z85.encode(bytes), null, bytes.length, positions.getLongCardinality());
  }

  private static byte[] serialize(RoaringBitmap positions) {
    RoaringBitmap packed = positions.clone();
    packed.runOptimize();
    ByteBuffer buffer =
        ByteBuffer.allocate(16 + packed.serializedSizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    packed.serialize(buffer.putInt(DeletionVectors.PORTABLE_MAGIC).putLong(1).putInt(0));
    return buffer.array();
  }

  @Override
  public void close() throws IOException {
    if (out != null) {
      out.close();
    }
  }
}
