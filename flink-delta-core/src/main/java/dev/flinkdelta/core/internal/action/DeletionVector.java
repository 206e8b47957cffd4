package dev.flinkdelta.core.internal.action;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** Says where the positions of a file's deleted rows are stored. */
public record DeletionVector(
    String storageType,
    String pathOrInlineDv,
    @Nullable Integer offset,
    int sizeInBytes,
    long cardinality)
    implements Serializable {
  public String uniqueId() {
    return storageType + pathOrInlineDv + (offset == null ? "" : "@" + offset);
  }
}
