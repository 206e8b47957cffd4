package dev.flinkdelta.core.internal.dv;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.storage.Location;
import java.nio.ByteBuffer;
import java.util.UUID;

/** Describes a stored deletion vector to another table. */
public final class MovedVectors {
  private MovedVectors() {}

  /** Returns the vector as a table in any other folder finds it where it is. */
  public static DeletionVector absolute(Location root, DeletionVector vector) {
    return DeletionVectors.location(root, vector)
        .map(file -> in("p", file.toLogPath(), vector))
        .orElse(vector);
  }

  /**
   * Returns the vector as found in a copy of its file, which lies in a table's root under an id.
   */
  public static DeletionVector inCopy(UUID id, DeletionVector vector) {
    ByteBuffer name =
        ByteBuffer.allocate(16)
            .putLong(id.getMostSignificantBits())
            .putLong(id.getLeastSignificantBits());
    return in("u", Z85.encode(name.array()), vector);
  }

  private static DeletionVector in(String storageType, String file, DeletionVector vector) {
    return new DeletionVector(
        storageType, file, vector.offset(), vector.sizeInBytes(), vector.cardinality());
  }
}
