package dev.flinkdelta.core.internal.vacuum;

/** What the log says about a file. Of several mentions, the last in this order holds. */
public enum Mention {
  /** Nothing: the file is an orphan, or is about to be committed. */
  NONE,
  /** Only versions from before the retention need the file. */
  EXPIRED,
  /** A version within the retention needs the file. */
  NEEDED;

  public Mention and(Mention other) {
    return compareTo(other) >= 0 ? this : other;
  }
}
