package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import dev.flinkdelta.format.internal.vector.Vector;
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
