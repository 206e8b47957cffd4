package dev.flinkdelta.source.internal.split;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.action.DeletionVector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** The bytes of a split, in checkpoints and on the way to readers. */
public final class SplitCodec implements SimpleVersionedSerializer<FileSplit> {
  private static final int VERSION = 1;

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(FileSplit split) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    write(split, out);
    return out.getCopyOfBuffer();
  }

  @Override
  public FileSplit deserialize(int version, byte[] bytes) throws IOException {
    checkVersion(version, VERSION);
    return read(new DataInputDeserializer(bytes));
  }

  public static void checkVersion(int version, int newest) throws IOException {
    if (version < 1 || version > newest) {
      throw new IOException(
          "The Delta source's state has format version "
              + version
              + ", and this connector reads up to version "
              + newest
              + ". Restore it with the connector that wrote it, or a newer one.");
    }
  }

  public static void write(FileSplit split, DataOutput out) throws IOException {
    writeText(split.origin().kind().name(), out);
    out.writeLong(split.origin().version());
    out.writeLong(split.origin().timestamp());
    out.writeLong(split.origin().oldestAhead());
    writeFile(split.file(), out);
    writeText(split.rows().kind().name(), out);
    writeVector(split.rows().only(), out);
    writeVector(split.rows().without(), out);
    out.writeLong(split.start());
    out.writeLong(split.end());
    out.writeLong(split.position());
  }

  public static FileSplit read(DataInput in) throws IOException {
    return new FileSplit(
        new SplitOrigin(
            SplitOrigin.Kind.valueOf(readText(in)), in.readLong(), in.readLong(), in.readLong()),
        new DataFile(readText(in), in.readLong(), readValues(in), in.readLong()),
        new RowSelection(RowSelection.Kind.valueOf(readText(in)), readVector(in), readVector(in)),
        in.readLong(),
        in.readLong(),
        in.readLong());
  }

  /** Writes text of any length, which {@code writeUTF} does not. */
  public static void writeText(String text, DataOutput out) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static String readText(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return new String(bytes, UTF_8);
  }

  private static void writeFile(DataFile file, DataOutput out) throws IOException {
    writeText(file.path(), out);
    out.writeLong(file.size());
    out.writeInt(file.partitionValues().size());
    for (Map.Entry<String, @Nullable String> entry : file.partitionValues().entrySet()) {
      String value = entry.getValue();
      writeText(entry.getKey(), out);
      out.writeBoolean(value != null);
      if (value != null) {
        writeText(value, out);
      }
    }
    out.writeLong(file.minEventTime());
  }

  private static Map<String, @Nullable String> readValues(DataInput in) throws IOException {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int i = in.readInt(); i > 0; i--) {
      values.put(readText(in), in.readBoolean() ? readText(in) : null);
    }
    return values;
  }

  private static void writeVector(@Nullable DeletionVector vector, DataOutput out)
      throws IOException {
    out.writeBoolean(vector != null);
    if (vector != null) {
      Integer offset = vector.offset();
      writeText(vector.storageType(), out);
      writeText(vector.pathOrInlineDv(), out);
      out.writeInt(offset == null ? -1 : offset);
      out.writeInt(vector.sizeInBytes());
      out.writeLong(vector.cardinality());
    }
  }

  private static @Nullable DeletionVector readVector(DataInput in) throws IOException {
    if (!in.readBoolean()) {
      return null;
    }
    String storageType = readText(in);
    String pathOrInline = readText(in);
    int offset = in.readInt();
    return new DeletionVector(
        storageType, pathOrInline, offset < 0 ? null : offset, in.readInt(), in.readLong());
  }
}
