package dev.flinkdelta.format.internal.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.format.internal.decode.MalformedFileException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Parquet's binary encoding of the variants that share one dictionary of field names. */
final class VariantBytes {
  private static final int OBJECT = 2;
  private static final int ARRAY = 3;
  // The headers of the forms whose counts, ids and offsets all take four bytes.
  private static final byte LARGE_OBJECT = 0b0111_1100 | OBJECT;
  private static final byte LARGE_ARRAY = 0b0001_1100 | ARRAY;

  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> ids = new HashMap<>();

  VariantBytes(byte[] metadata) {
    int width = ((metadata[0] >> 6) & 3) + 1;
    int count = unsigned(metadata, 1, width);
    int text = 1 + (count + 2) * width;
    for (int id = 0; id < count; id++) {
      int start = unsigned(metadata, 1 + (id + 1) * width, width);
      int end = unsigned(metadata, 1 + (id + 2) * width, width);
      names.add(new String(metadata, text + start, end - start, UTF_8));
      ids.put(names.get(id), id);
    }
  }

  /** Returns a value of a primitive type, whose {@code size} bytes are written by a callback. */
  static byte[] primitive(int type, int size, Consumer<ByteBuffer> content) {
    ByteBuffer out = buffer(1 + size).put((byte) (type << 2));
    content.accept(out);
    return bytes(out);
  }

  static byte[] array(List<byte[]> elements) {
    ByteBuffer out = buffer(5 + sizeWithOffsets(elements)).put(LARGE_ARRAY).putInt(elements.size());
    return withOffsets(out, elements);
  }

  byte[] object(SortedMap<String, byte[]> fields) {
    ByteBuffer out = buffer(5 + 4 * fields.size() + sizeWithOffsets(fields.values()));
    out.put(LARGE_OBJECT).putInt(fields.size());
    for (String name : fields.keySet()) {
      Integer id = ids.get(name);
      if (id == null) {
        throw new MalformedFileException("a variant's metadata lacks one of its fields");
      }
      out.putInt(id);
    }
    return withOffsets(out, fields.values());
  }

  SortedMap<String, byte[]> fieldsOf(byte[] object) {
    if ((object[0] & 3) != OBJECT) {
      throw new MalformedFileException("a variant is both an object and something else");
    }
    int offsetWidth = ((object[0] >> 2) & 3) + 1;
    int idWidth = ((object[0] >> 4) & 3) + 1;
    int countWidth = (object[0] & 0b0100_0000) == 0 ? 1 : 4;
    int count = unsigned(object, 1, countWidth);
    int offsets = 1 + countWidth + count * idWidth;
    int data = offsets + (count + 1) * offsetWidth;
    // The values may lie in any order, so one ends where the nearest other starts.
    TreeSet<Integer> starts = new TreeSet<>();
    for (int i = 0; i <= count; i++) {
      starts.add(data + unsigned(object, offsets + i * offsetWidth, offsetWidth));
    }
    SortedMap<String, byte[]> fields = new TreeMap<>();
    for (int i = 0; i < count; i++) {
      int start = data + unsigned(object, offsets + i * offsetWidth, offsetWidth);
      int end = Math.min(starts.tailSet(start, false).first(), object.length);
      fields.put(
          names.get(unsigned(object, 1 + countWidth + i * idWidth, idWidth)),
          Arrays.copyOfRange(object, start, end));
    }
    return fields;
  }

  private static int sizeWithOffsets(Collection<byte[]> values) {
    return 4 + values.stream().mapToInt(value -> 4 + value.length).sum();
  }

  private static byte[] withOffsets(ByteBuffer out, Collection<byte[]> values) {
    int offset = 0;
    for (byte[] value : values) {
      out.putInt(offset);
      offset += value.length;
    }
    out.putInt(offset);
    values.forEach(out::put);
    return bytes(out);
  }

  private static byte[] bytes(ByteBuffer written) {
    byte[] bytes = new byte[written.position()];
    written.get(0, bytes);
    return bytes;
  }

  private static ByteBuffer buffer(int size) {
    return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static int unsigned(byte[] bytes, int at, int width) {
    int value = 0;
    for (int i = 0; i < width; i++) {
      value |= (bytes[at + i] & 0xFF) << (8 * i);
    }
    return value;
  }
}
