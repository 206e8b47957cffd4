package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import dev.flinkdelta.format.internal.vector.Vector;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/** Chooses the decoder for a page's encoding. */
final class ValueDecoders {
  private ValueDecoders() {}

  /** Returns the decoder of a page that holds between one and {@code limit} values. */
  static ValueDecoder of(
      Encoding encoding,
      ParquetField column,
      PageBytes in,
      int limit,
      @Nullable Vector dictionary) {
    return switch (encoding) {
      case PLAIN -> new PlainDecoder(column, in);
      case PLAIN_DICTIONARY, RLE_DICTIONARY -> {
        if (dictionary == null) {
          throw new MalformedFileException("a page refers to a dictionary that is not there");
        }
        yield new Lookup(dictionary, new RleDecoder(in, in.readByte()));
      }
      case RLE -> {
        RleDecoder booleans = new RleDecoder(in.section(in.readInt()), 1);
        yield (out, at, count) -> booleans.read(out.ints(), at, count);
      }
      case DELTA_BINARY_PACKED -> new Decoded(DeltaEncodings.integers(in, column.shape(), limit));
      case DELTA_LENGTH_BYTE_ARRAY -> new Decoded(DeltaEncodings.lengthsThenBytes(in, limit));
      case DELTA_BYTE_ARRAY -> new Decoded(DeltaEncodings.prefixesThenSuffixes(in, limit));
      case BYTE_STREAM_SPLIT -> new PlainDecoder(column, interleave(in, column.width()));
      default ->
          throw new UnreadableFileException(
              "it uses the encoding " + encoding + ". Rewrite it with a standard encoding.");
    };
  }

  private static PageBytes interleave(PageBytes in, int width) {
    int length = in.remaining();
    check(width > 0 && length % width == 0, "a page's byte streams differ in length");
    int from = in.take(length);
    byte[] plain = new byte[length + PageBytes.PADDING];
    for (int stream = 0; stream < width; stream++) {
      for (int to = stream; to < length; to += width) {
        plain[to] = in.array[from++];
      }
    }
    return new PageBytes(plain, 0, length);
  }

  private static final class Lookup implements ValueDecoder {
    private static final int CACHED_BYTES = 64 << 10;
    private static final int SHORT_STRING = 128;

    private final Vector dictionary;
    private final RleDecoder encodedIds;
    private final int[] ids = new int[512];

    Lookup(Vector dictionary, RleDecoder encodedIds) {
      this.dictionary = dictionary;
      this.encodedIds = encodedIds;
    }

    @Override
    public void read(Vector out, int at, int count) {
      for (int done = 0; done < count; done += ids.length) {
        int step = Math.min(ids.length, count - done);
        encodedIds.read(ids, 0, step);
        out.gather(dictionary, ids, at + done, step);
      }
      if (dictionary.shape() == Vector.Shape.BYTES) {
        out.assign(bringTogether(out.longs(), at, count), at, count);
      }
    }

    /**
     * Returns the buffer of some slices. Short strings are copied next to each other: in a large
     * dictionary each would cost its reader a cache miss, whereas the misses of this loop overlap.
     */
    private MemorySegment[] bringTogether(long[] slices, int at, int count) {
      byte[] from = dictionary.array(0);
      if (from.length <= CACHED_BYTES) {
        return dictionary.segments(0);
      }
      long total = 0;
      for (int i = at; i < at + count; i++) {
        total += (int) slices[i];
      }
      if (total > (long) count * SHORT_STRING) {
        return dictionary.segments(0);
      }
      byte[] to = new byte[(int) total + PageBytes.PADDING];
      for (int i = at, next = 0; i < at + count; i++) {
        int length = (int) slices[i];
        PageBytes.copy(from, (int) (slices[i] >>> 32), to, next, length);
        slices[i] = Vector.slice(next, length);
        next += length;
      }
      return Vector.buffer(to);
    }
  }

  private static final class Decoded implements ValueDecoder {
    private final Vector values;
    private int next;

    Decoded(Vector values) {
      this.values = values;
    }

    @Override
    public void read(Vector out, int at, int count) {
      out.copy(values, next, at, count);
      next += count;
    }
  }
}
