package dev.flinkdelta.sharing.internal.server.table;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.sharing.internal.server.access.Hashes;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A file as recipients see it, with its parts already in JSON.
 *
 * <p>Tags and row ids are left out: readers do not need them, and they reveal something about
 * hidden files.
 */
public final class ServedFile {
  private static final int ID_BYTES = 16;

  /** The name in {@link Roots}, in UTF-8. */
  public final byte[] name;

  /** Hexadecimal digits that depend on the name alone. */
  public final byte[] id;

  public final byte[] partitionValues;

  /** A JSON string, or nothing. */
  public final byte[] stats;

  public final long size;

  /** When the file was written, or removed. */
  public final long time;

  /** The live rows, or 0 if unknown. */
  public final long rows;

  /** Of type {@code i}, or of type {@code p} with a name in {@link Roots} for its path. */
  public final @Nullable DeletionVector vector;

  ServedFile(FileAction file, String name, @Nullable DeletionVector vector) {
    String statistics = null;
    if (file instanceof AddFile add) {
      statistics = add.stats();
      time = add.modificationTime();
      rows = Math.max(0, add.numRecords().orElse(0) - add.deletedRecords());
    } else {
      time = file instanceof RemoveFile remove ? remove.deletionTimestamp() : 0;
      rows = 0;
    }
    this.name = name.getBytes(UTF_8);
    this.id = idOf(name).getBytes(US_ASCII);
    this.partitionValues = Exchange.encode(Json.object(file.partitionValues()));
    this.stats = statistics == null ? new byte[0] : Exchange.encode(TextNode.valueOf(statistics));
    this.size = file.size();
    this.vector = vector;
  }

  /** Reads what {@link #toBytes} gave. */
  ServedFile(ByteBuffer in) {
    size = in.getLong();
    time = in.getLong();
    rows = in.getLong();
    name = part(in);
    id = part(in);
    partitionValues = part(in);
    stats = part(in);
    byte[] path = part(in);
    if (path.length == 0) {
      vector = null;
    } else {
      String type = String.valueOf(in.getChar());
      int offset = in.getInt();
      vector =
          new DeletionVector(
              type, new String(path, UTF_8), offset < 0 ? null : offset, in.getInt(), in.getLong());
    }
  }

  byte[] toBytes() {
    byte[] path = vector == null ? new byte[0] : vector.pathOrInlineDv().getBytes(UTF_8);
    List<byte[]> parts = List.of(name, id, partitionValues, stats, path);
    ByteBuffer out =
        ByteBuffer.allocate(
            24
                + parts.stream().mapToInt(part -> 4 + part.length).sum()
                + (vector == null ? 0 : 18));
    out.putLong(size).putLong(time).putLong(rows);
    parts.forEach(part -> out.putInt(part.length).put(part));
    if (vector != null) {
      out.putChar(vector.storageType().charAt(0))
          .putInt(Objects.requireNonNullElse(vector.offset(), -1))
          .putInt(vector.sizeInBytes())
          .putLong(vector.cardinality());
    }
    return out.array();
  }

  private static byte[] part(ByteBuffer in) {
    byte[] part = new byte[in.getInt()];
    in.get(part);
    return part;
  }

  public static String idOf(String name) {
    return HexFormat.of().formatHex(Hashes.sha256(name), 0, ID_BYTES);
  }

  /** Returns the file's place in an order that every server agrees on. It is never negative. */
  public long rank() {
    return HexFormat.fromHexDigitsToLong(new String(id, 0, 15, US_ASCII));
  }

  /** Returns the file as an add action, on which a filter can be evaluated. */
  public AddFile describe(boolean withStats) {
    return AddFile.of(
        "",
        Json.nullableMap(Json.parse(new String(partitionValues, UTF_8))),
        size,
        time,
        withStats && stats.length > 0 ? Json.parse(new String(stats, UTF_8)).textValue() : null);
  }
}
