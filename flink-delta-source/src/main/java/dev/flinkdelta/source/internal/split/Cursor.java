package dev.flinkdelta.source.internal.split;

import dev.flinkdelta.core.internal.log.ConsumerPosition;
import org.jspecify.annotations.Nullable;

/**
 * How far a scan has come. Everything before the cursor has been handed to readers, so its size
 * does not depend on the table's.
 *
 * @param snapshot whether the version is read as a snapshot rather than as a commit
 * @param within where the version's splits go on, or null if none has been handed out
 */
public record Cursor(long version, boolean snapshot, @Nullable SplitKey within) {
  public static Cursor atSnapshot(long version) {
    return new Cursor(version, true, null);
  }

  public static Cursor atCommit(long version) {
    return new Cursor(version, false, null);
  }

  public static Cursor after(FileSplit split) {
    SplitOrigin origin = split.origin();
    return new Cursor(origin.version(), origin.kind() == SplitOrigin.Kind.SNAPSHOT, split.endKey());
  }

  /** Returns the start of the cursor's version, which is as exact as a consumer's record gets. */
  public ConsumerPosition wholeVersion() {
    return new ConsumerPosition(version, snapshot);
  }

  /** Tells whether the scan is between two versions. */
  public boolean isBetweenVersions() {
    return !snapshot && within == null;
  }
}
