package dev.flinkdelta.e2e.harness;

/** Spark or Kernel failed. The message holds their exception's class, text and causes. */
public final class EngineException extends RuntimeException {
  private static final long serialVersionUID = 1;

  EngineException(String message) {
    super(message);
  }
}
