package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.source.internal.spec.Pace;
import dev.flinkdelta.source.internal.split.FileSplit;
import java.util.concurrent.TimeUnit;

/** What is left of one trigger's files and bytes. A trigger always admits one split. */
final class TriggerBudget {
  private final Pace pace;
  private long renewedAt = System.nanoTime();
  private long files;
  private long bytes;

  TriggerBudget(Pace pace) {
    this.pace = pace;
  }

  /** Starts a trigger. Those that fell due during slow planning come at once, and count as one. */
  void renew(long nanoTime) {
    if (TimeUnit.NANOSECONDS.toMillis(nanoTime - renewedAt) >= pace.intervalMillis() / 2) {
      renewedAt = nanoTime;
      files = 0;
      bytes = 0;
    }
  }

  /** Charges the split to this trigger, unless it has to wait for the next. */
  boolean admit(FileSplit split) {
    boolean newFile = split.start() == 0;
    if (bytes >= pace.maxBytes() || (newFile && files >= pace.maxFiles())) {
      return false;
    }
    files += newFile ? 1 : 0;
    bytes += split.length();
    return true;
  }
}
