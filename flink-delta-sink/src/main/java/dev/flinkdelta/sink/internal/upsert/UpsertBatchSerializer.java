package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.SideData;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.StringValue;
import org.roaringbitmap.RoaringBitmap;

/** A batch, less its files, as the bytes that travel beside those files and go into state. */
final class UpsertBatchSerializer {
  private static final int VERSION = 1;

  private UpsertBatchSerializer() {}

  static byte[] write(UpsertBatch batch) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(1 << 10);
    out.writeInt(VERSION);
    writeStrings(out, batch.key().columns());
    StringValue.writeString(batch.key().ordering(), out);
    out.writeUTF(batch.fingerprint());
    LookupCoverage coverage = batch.coverage();
    out.writeUTF(coverage.range().scheme());
    out.writeInt(coverage.range().first());
    out.writeInt(coverage.range().last());
    out.writeLong(coverage.version());
    writeStrings(out, coverage.pending());
    writeStrings(out, batch.deleted().keySet());
    for (RoaringBitmap positions : batch.deleted().values()) {
      positions.serialize(out);
    }
    batch.deletedKeys().writeTo(out);
    writeStrings(out, batch.files().stream().map(AddFile::path).toList());
    UpsertBatch.ChangeFeed feed = batch.changeFeed();
    out.writeBoolean(feed != null);
    if (feed != null) {
      out.writeUTF(feed.schemaId());
      writeStrings(out, feed.files().stream().map(ChangeFile::path).toList());
    }
    return out.getCopyOfBuffer();
  }

  /** Reads a batch, and takes its files from those of its commit, which are given by path. */
  static UpsertBatch read(byte[] bytes, Map<String, FileAction> byPath) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    int version = in.readInt();
    if (version != VERSION) {
      throw new IOException(
          "The state holds upserts in format " + version + ", which needs a newer flink-delta.");
    }
    UpsertKey key = new UpsertKey(readStrings(in), StringValue.readString(in));
    String fingerprint = in.readUTF();
    KeyRange range = new KeyRange(in.readUTF(), in.readInt(), in.readInt());
    LookupCoverage coverage = new LookupCoverage(range, in.readLong(), Set.copyOf(readStrings(in)));
    Map<String, RoaringBitmap> deleted = new LinkedHashMap<>();
    for (String path : readStrings(in)) {
      RoaringBitmap positions = new RoaringBitmap();
      positions.deserialize(in);
      deleted.put(path, positions);
    }
    SideData deletedKeys = SideData.readFrom(in);
    List<AddFile> files = readFiles(in, byPath, AddFile.class);
    UpsertBatch.ChangeFeed feed =
        in.readBoolean()
            ? new UpsertBatch.ChangeFeed(in.readUTF(), readFiles(in, byPath, ChangeFile.class))
            : null;
    return new UpsertBatch(key, fingerprint, coverage, files, deleted, deletedKeys, feed);
  }

  private static <T extends FileAction> List<T> readFiles(
      DataInput in, Map<String, FileAction> byPath, Class<T> type) throws IOException {
    return readStrings(in).stream()
        .map(path -> type.cast(Objects.requireNonNull(byPath.get(path), path)))
        .toList();
  }

  private static void writeStrings(DataOutput out, Collection<String> strings) throws IOException {
    out.writeInt(strings.size());
    for (String string : strings) {
      StringValue.writeString(string, out);
    }
  }

  private static List<String> readStrings(DataInput in) throws IOException {
    List<String> strings = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      strings.add(StringValue.readString(in));
    }
    return strings;
  }
}
