package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.storage.FileInfo;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What became of one attempt to commit a version. */
public sealed interface CommitOutcome {
  record Committed(FileInfo file, @Nullable FileInfo previous) implements CommitOutcome {
    /** Is for a backend that has not seen the previous version's file since the commit landed. */
    public Committed(FileInfo file) {
      this(file, null);
    }
  }

  /** The version was taken, perhaps by an earlier attempt of ours. */
  record LostRace() implements CommitOutcome {}

  /** The version was certainly not committed. */
  record Failed(IOException cause) implements CommitOutcome {}

  /** The version may be committed, now or later. */
  record Unknown(IOException cause) implements CommitOutcome {}
}
