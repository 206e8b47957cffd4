package dev.flinkdelta.core.internal.dv;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads deletion vectors.
 *
 * <p>Positions are held in a 32-bit bitmap, so a vector for a file of more than 2^31 rows is
 * refused.
 */
public final class DeletionVectors {
  static final int PORTABLE_MAGIC = 1681511377;
  private static final int NATIVE_MAGIC = 1681511376;
  private static final int UUID_CHARS = 20;

  /** Gives the bytes of a file from {@code start} up to, and without, {@code end}. */
  interface RangeReader {
    ByteBuffer of(Location file, long start, long end) throws IOException;
  }

  private DeletionVectors() {}

  /** Returns the deleted positions, as a bitmap that the caller owns. Null gives an empty one. */
  public static RoaringBitmap read(TableRef table, @Nullable DeletionVector vector) {
    return read(table.storage(), table.root(), vector);
  }

  public static RoaringBitmap read(
      Storage storage, Location root, @Nullable DeletionVector vector) {
    return vector == null
        ? new RoaringBitmap()
        : read(
            root, vector, (file, start, end) -> ByteBuffer.wrap(fetch(storage, file, start, end)));
  }

  static RoaringBitmap read(Location root, DeletionVector vector, RangeReader bytes) {
    Optional<Location> file = location(root, vector);
    try {
      RoaringBitmap positions =
          deserialize(
              file.isPresent()
                  ? unwrap(bytes.of(file.get(), start(vector), end(vector)), vector)
                  : Z85.decode(vector.pathOrInlineDv()));
      if (positions.getLongCardinality() != vector.cardinality()) {
        throw new IOException(
            "it holds "
                + positions.getLongCardinality()
                + " rows, but the log says "
                + vector.cardinality());
      }
      return positions;
    } catch (IOException | RuntimeException e) {
      String cause = e instanceof NoSuchFileException ? "it is missing" : e.getMessage();
      throw new DeltaException(
          "Cannot read "
              + root
              + ": the deletion vector "
              + file.map(Location::toString).orElse("inside the log")
              + " is unusable: "
              + cause
              + ". Restore the file from a backup, or read a version that does not need it.",
          e);
    }
  }

  /** Returns the file that holds a vector, or empty for an inline one. */
  public static Optional<Location> location(Location root, DeletionVector vector) {
    String text = vector.pathOrInlineDv();
    return switch (vector.storageType()) {
      case "i" -> Optional.empty();
      case "p" -> Optional.of(root.resolve(text));
      case "u" -> {
        int split = Math.max(0, text.length() - UUID_CHARS);
        ByteBuffer id = ByteBuffer.wrap(Arrays.copyOf(Z85.decode(text.substring(split)), 16));
        Location folder = split == 0 ? root : root.child(text.substring(0, split));
        yield Optional.of(folder.child(fileName(new UUID(id.getLong(), id.getLong()))));
      }
      default ->
          throw new DeltaException(
              "Cannot read "
                  + root
                  + ": deletion vectors of storage type '"
                  + vector.storageType()
                  + "' are not supported.");
    };
  }

  static String fileName(UUID id) {
    return "deletion_vector_" + id + ".bin";
  }

  static int checksum(byte[] bytes) {
    CRC32 crc = new CRC32();
    crc.update(bytes);
    return (int) crc.getValue();
  }

  static long start(DeletionVector vector) {
    return Objects.requireNonNullElse(vector.offset(), 0);
  }

  /** A vector's bytes lie between their length and their checksum. */
  static long end(DeletionVector vector) {
    return start(vector) + vector.sizeInBytes() + 2 * Integer.BYTES;
  }

  static byte[] fetch(Storage storage, Location file, long start, long end) throws IOException {
    // The log does not give the file's size, but nothing after this end is read.
    try (ReadableFile in = storage.open(file, end)) {
      if (end > in.size()) {
        throw new EOFException();
      }
      return in.read(start, Math.toIntExact(end - start));
    } catch (EOFException e) {
      throw new IOException("the file is cut short", e);
    }
  }

  private static byte[] unwrap(ByteBuffer record, DeletionVector vector) throws IOException {
    if (record.getInt() != vector.sizeInBytes()) {
      throw new IOException("its size differs from the log's");
    }
    byte[] bytes = new byte[vector.sizeInBytes()];
    if (record.get(bytes).getInt() != checksum(bytes)) {
      throw new IOException("its checksum is wrong");
    }
    return bytes;
  }

  private static RoaringBitmap deserialize(byte[] bytes) throws IOException {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    int magic = in.getInt();
    if (magic != PORTABLE_MAGIC && magic != NATIVE_MAGIC) {
      // The protocol's own example of an inline vector has its header in big-endian order.
      magic = in.order(ByteOrder.BIG_ENDIAN).getInt(0);
    }
    if (magic != PORTABLE_MAGIC && magic != NATIVE_MAGIC) {
      throw new IOException("its format is unknown");
    }
    long buckets = magic == PORTABLE_MAGIC ? in.getLong() : in.getInt();
    RoaringBitmap positions = new RoaringBitmap();
    if (buckets > 0) {
      int keyOrSize = in.getInt();
      positions.deserialize(in.slice());
      if (buckets > 1
          || (magic == PORTABLE_MAGIC && keyOrSize != 0)
          || (!positions.isEmpty() && positions.last() < 0)) {
        throw new IOException("it has positions past 2^31, which are not supported");
      }
    }
    return positions;
  }
}
