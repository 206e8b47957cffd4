package dev.flinkdelta.core.internal.storage;

import dev.flinkdelta.core.DeltaException;
import java.io.IOException;

/** Makes calls to a store, and turns their failures into errors that name the file. */
public final class StoreCalls {
  private StoreCalls() {}

  /** A call that returns what it has read. */
  @FunctionalInterface
  public interface Read<T> {
    T call() throws IOException;
  }

  /** A call that changes the store. */
  @FunctionalInterface
  public interface Change {
    void run() throws IOException;
  }

  /** Reads from a store, and names the file if it fails. */
  public static <T> T read(Location file, Read<T> call) {
    try {
      return call.call();
    } catch (IOException e) {
      throw new DeltaException("Cannot read " + file + ": " + e, e);
    }
  }

  /** Makes a change in a store, and names the file if it fails. */
  public static void change(Location file, Change action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new DeltaException("Cannot change " + file + ": " + e, e);
    }
  }
}
