package dev.flinkdelta.format.internal.decode;

/** The bytes of a file are not valid Parquet. The caller adds the file's name to the message. */
public final class MalformedFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public MalformedFileException(String problem) {
    super(problem);
  }

  MalformedFileException(String problem, Throwable cause) {
    super(problem, cause);
  }

  static void check(boolean condition, String problem) {
    if (!condition) {
      throw new MalformedFileException(problem);
    }
  }
}
