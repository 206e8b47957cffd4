package dev.flinkdelta.core.internal.txn;

/** Which concurrent commits fail a transaction that has read the table. */
public enum IsolationLevel {
  SERIALIZABLE("Serializable"),
  /** Blind appends count as having come later, so they never conflict. */
  WRITE_SERIALIZABLE("WriteSerializable");

  private final String logName;

  IsolationLevel(String logName) {
    this.logName = logName;
  }

  @Override
  public String toString() {
    return logName;
  }
}
