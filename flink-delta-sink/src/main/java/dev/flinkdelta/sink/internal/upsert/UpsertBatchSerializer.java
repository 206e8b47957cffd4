package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.files.SideData;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.merge.MergeEngine;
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
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.StringValue;
import org.roaringbitmap.RoaringBitmap;

/**
 * A batch, less its files, as the bytes that travel beside those files and go into state.
 *
 * <p>Version 2 has a list of ordering columns where version 1 has one or none, and ends with the
 * {@link MergeLog}.
 */
final class UpsertBatchSerializer {
  private static final int VERSION = 2;

  private UpsertBatchSerializer() {}

  static byte[] write(UpsertBatch batch) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(1 << 10);
    out.writeInt(VERSION);
    writeStrings(out, batch.key().columns());
    writeStrings(out, batch.key().ordering());
    out.writeUTF(batch.fingerprint());
    LookupCoverage coverage = batch.coverage();
    out.writeUTF(coverage.range().scheme());
    out.writeInt(coverage.range().first());
    out.writeInt(coverage.range().last());
    out.writeLong(coverage.version());
    writeStrings(out, coverage.pending());
    writePositions(out, batch.deleted());
    batch.deletedKeys().writeTo(out);
    writeStrings(out, batch.files().stream().map(AddFile::path).toList());
    UpsertBatch.ChangeFeed feed = batch.changeFeed();
    out.writeBoolean(feed != null);
    if (feed != null) {
      out.writeUTF(feed.schemaId());
      writeStrings(out, feed.files().stream().map(ChangeFile::path).toList());
    }
    MergeLog merged = batch.merged();
    out.writeBoolean(merged != null);
    if (merged != null) {
      StringValue.writeString(SchemaJson.write(merged.schema()), out);
      merged.data().writeTo(out);
      writePositions(out, merged.kept());
      writeStrings(out, merged.starts().keySet());
      for (long start : merged.starts().values()) {
        out.writeLong(start);
      }
    }
    return out.getCopyOfBuffer();
  }

  /** Reads a batch, and takes its files from those of its commit, which are given by path. */
  static UpsertBatch read(byte[] bytes, Map<String, FileAction> byPath) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    int version = in.readInt();
    if (version < 1 || version > VERSION) {
      throw new IOException(
          "The state holds upserts in format " + version + ", which needs a newer flink-delta.");
    }
    List<String> columns = readStrings(in);
    List<String> ordering =
        version == 1 ? Stream.ofNullable(StringValue.readString(in)).toList() : readStrings(in);
    // The committer needs no more of the key than its columns.
    UpsertKey key = new UpsertKey(columns, ordering, false, MergeEngine.DEDUPLICATE.toString());
    String fingerprint = in.readUTF();
    KeyRange range = new KeyRange(in.readUTF(), in.readInt(), in.readInt());
    LookupCoverage coverage = new LookupCoverage(range, in.readLong(), Set.copyOf(readStrings(in)));
    Map<String, RoaringBitmap> deleted = readPositions(in);
    SideData deletedKeys = SideData.readFrom(in);
    List<AddFile> files = readFiles(in, byPath, AddFile.class);
    UpsertBatch.ChangeFeed feed =
        in.readBoolean()
            ? new UpsertBatch.ChangeFeed(in.readUTF(), readFiles(in, byPath, ChangeFile.class))
            : null;
    MergeLog merged = version > 1 && in.readBoolean() ? readMergeLog(in) : null;
    return new UpsertBatch(key, fingerprint, coverage, files, deleted, deletedKeys, feed, merged);
  }

  private static MergeLog readMergeLog(DataInput in) throws IOException {
    StructType schema = SchemaJson.parse(StringValue.readString(in));
    SideData data = SideData.readFrom(in);
    Map<String, RoaringBitmap> kept = readPositions(in);
    Map<String, Long> starts = new LinkedHashMap<>();
    for (String path : readStrings(in)) {
      starts.put(path, in.readLong());
    }
    return new MergeLog(schema, data, kept, starts);
  }

  private static void writePositions(DataOutput out, Map<String, RoaringBitmap> byPath)
      throws IOException {
    writeStrings(out, byPath.keySet());
    for (RoaringBitmap positions : byPath.values()) {
      positions.serialize(out);
    }
  }

  private static Map<String, RoaringBitmap> readPositions(DataInput in) throws IOException {
    Map<String, RoaringBitmap> byPath = new LinkedHashMap<>();
    for (String path : readStrings(in)) {
      RoaringBitmap positions = new RoaringBitmap();
      positions.deserialize(in);
      byPath.put(path, positions);
    }
    return byPath;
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
