package dev.flinkdelta.core.internal.vacuum;

/**
 * How the log refers to a file. If it does so several times, the constant that is declared last
 * wins.
 */
public enum FileReference {
  /** The log does not name the file: it is an orphan, or is about to be committed. */
  NONE,
  /** Only versions from before the retention need the file. */
  EXPIRED,
  /** A version within the retention needs the file, or a consumer does. */
  NEEDED;

  public FileReference max(FileReference other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
