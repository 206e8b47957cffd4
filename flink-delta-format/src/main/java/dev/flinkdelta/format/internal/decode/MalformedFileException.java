package dev.flinkdelta.format.internal.decode;

/** The bytes of a file are not valid Parquet. Whoever knows the file's name adds it. */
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
