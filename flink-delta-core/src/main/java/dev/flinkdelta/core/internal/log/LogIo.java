package dev.flinkdelta.core.internal.log;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** Turns a failure on a log file into an error that names the table and the file. */
final class LogIo {
  private LogIo() {}

  interface Step<T> {
    @Nullable T run() throws IOException;
  }

  static <T> T call(TableRef table, Location file, Step<T> step) {
    return requireNonNull(pull(table, file, step));
  }

  static <T> @Nullable T pull(TableRef table, Location file, Step<T> step) {
    try {
      return step.run();
    } catch (NoSuchFileException e) {
      throw new DeltaException(
          "Cannot read "
              + table
              + ": its log file "
              + file
              + " is missing. If log clean-up removed it, read a newer version or raise 'delta.logRetentionDuration'.",
          e);
    } catch (IOException | RuntimeException e) {
      throw new DeltaException(
          "Cannot read "
              + table
              + " at "
              + file
              + ": "
              + e.getMessage()
              + ". Check the store; if the file is damaged, restore it from a backup.",
          e);
    }
  }

  static void close(Closeable file) {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
