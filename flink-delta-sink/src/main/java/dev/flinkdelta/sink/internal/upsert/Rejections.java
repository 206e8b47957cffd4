package dev.flinkdelta.sink.internal.upsert;

/** Takes changes that turned out to be bad only when they met their key's row. */
public interface Rejections {
  /**
   * Tells whether the job goes on after one. Changes are then merged singly, so that only the bad
   * one is left out.
   */
  boolean areKept();

  /** Keeps a change as a dead letter, or fails. */
  void reject(String reason, String change);

  /** Makes the letters so far durable, unless a checkpoint will. */
  default void flush() {}
}
