package dev.flinkdelta.core.internal.dv;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.storage.Location;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Describes a stored deletion vector to another table. */
public final class MovedVectors {
  private static final Pattern OWN_FILE =
      Pattern.compile(
          "(?:(\\w+)/)?deletion_vector_([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\\.bin");

  private MovedVectors() {}

  /**
   * Returns a vector of one table as another finds it where it is. The path is absolute, unless the
   * file is one of the other table's own, which must survive a move of its folder.
   */
  public static DeletionVector seenFrom(Location other, Location root, DeletionVector vector) {
    Location file = DeletionVectors.location(root, vector).orElse(null);
    if (file == null) {
      return vector;
    }
    Matcher own = OWN_FILE.matcher(other.relativize(file).orElse(""));
    return own.matches()
        ? in(
            "u", Objects.toString(own.group(1), "") + encode(UUID.fromString(own.group(2))), vector)
        : in("p", file.toLogPath(), vector);
  }

  /**
   * Returns the vector as found in a copy of its file, which lies in a table's root under an id.
   */
  public static DeletionVector inCopy(UUID id, DeletionVector vector) {
    return in("u", encode(id), vector);
  }

  private static String encode(UUID id) {
    ByteBuffer name =
        ByteBuffer.allocate(16)
            .putLong(id.getMostSignificantBits())
            .putLong(id.getLeastSignificantBits());
    return Z85.encode(name.array());
  }

  private static DeletionVector in(String storageType, String file, DeletionVector vector) {
    return new DeletionVector(
        storageType, file, vector.offset(), vector.sizeInBytes(), vector.cardinality());
  }
}
