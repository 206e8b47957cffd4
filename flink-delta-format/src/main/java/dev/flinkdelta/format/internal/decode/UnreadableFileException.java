package dev.flinkdelta.format.internal.decode;

/** A file is valid Parquet, but cannot be read as asked. The message has cause and remedy. */
public final class UnreadableFileException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnreadableFileException(String message) {
    super(message);
  }
}
