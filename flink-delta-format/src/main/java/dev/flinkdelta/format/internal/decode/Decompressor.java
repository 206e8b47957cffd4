package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import com.github.luben.zstd.Zstd;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.xerial.snappy.Snappy;

/** Decompresses pages from array to array, without Hadoop's codecs and their copies. */
final class Decompressor {
  private static final String WRONG_SIZE = "a page does not have the size that its header gives";

  private Decompressor() {}

  /** Fills {@code size} bytes of {@code out} from index {@code at}. */
  static void decompress(CompressionCodec codec, PageBytes in, byte[] out, int at, int size) {
    if (size == 0) {
      return;
    }
    int length = in.remaining();
    int from = in.take(length);
    try {
      long written =
          switch (codec) {
            case UNCOMPRESSED -> {
              System.arraycopy(in.array, from, out, at, Math.min(length, size));
              yield length;
            }
            case SNAPPY -> {
              // The native code trusts the output to be large enough.
              check(Snappy.uncompressedLength(in.array, from, length) == size, WRONG_SIZE);
              yield Snappy.uncompress(in.array, from, length, out, at);
            }
            case ZSTD -> Zstd.decompressByteArray(out, at, size, in.array, from, length);
            case GZIP -> gunzip(new ByteArrayInputStream(in.array, from, length), out, at, size);
            case LZ4_RAW -> new Lz4Decompressor().decompress(in.array, from, length, out, at, size);
            case LZ4 -> olderLz4(in.array, from, length, out, at, size);
            default ->
                throw new UnreadableFileException(
                    "it is compressed with %s. Rewrite it with snappy, zstd, gzip or lz4."
                        .formatted(codec));
          };
      check(written == size, WRONG_SIZE);
    } catch (IOException e) {
      throw new MalformedFileException("a page is not valid " + codec + " data", e);
    }
  }

  private static int gunzip(InputStream compressed, byte[] out, int at, int size)
      throws IOException {
    try (InputStream in = new GZIPInputStream(compressed, 8192)) {
      int read = in.readNBytes(out, at, size);
      // Reaching the end is what verifies gzip's checksum.
      return in.read() < 0 ? read : -1;
    }
  }

  /** The codec named LZ4 means Hadoop's frames to some writers and a bare block to others. */
  private static int olderLz4(byte[] in, int from, int length, byte[] out, int at, int size) {
    return hadoopFrames(in, from, length, out, at, size)
        ? size
        : new Lz4Decompressor().decompress(in, from, length, out, at, size);
  }

  private static boolean hadoopFrames(
      byte[] bytes, int from, int total, byte[] out, int at, int size) {
    ByteBuffer in = ByteBuffer.wrap(bytes, from, total);
    Lz4Decompressor lz4 = new Lz4Decompressor();
    int written = 0;
    int frameEnd = 0;
    while (written < size && in.remaining() >= (written == frameEnd ? 8 : 4)) {
      if (written == frameEnd) {
        frameEnd += in.getInt();
      }
      int length = in.getInt();
      if (frameEnd <= written || frameEnd > size || length <= 0 || length > in.remaining()) {
        return false;
      }
      try {
        written +=
            lz4.decompress(bytes, in.position(), length, out, at + written, frameEnd - written);
      } catch (MalformedInputException notFramed) {
        return false;
      }
      in.position(in.position() + length);
    }
    return written == size;
  }
}
