package dev.flinkdelta.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import java.time.Instant;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Waits for what a job does in the background. */
public final class Waits {
  private Waits() {}

  /** Waits until a value is the expected one. */
  public static <T> void await(Supplier<T> actual, T expected) {
    Instant deadline = Instant.now().plusSeconds(90);
    while (!expected.equals(actual.get())) {
      if (Instant.now().isAfter(deadline)) {
        assertThat(actual.get()).isEqualTo(expected);
      }
      LockSupport.parkNanos(20_000_000);
    }
  }

  /** Waits until a condition holds, for as long as the test may run. */
  public static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(10);
    }
  }

  /** Waits until the log shows a number of rows, which costs no job. */
  public static void awaitRows(TableRef table, long rows) {
    await(
        () ->
            table.log().latest().files().toList().stream()
                .mapToLong(file -> file.numRecords().orElseThrow() - file.deletedRecords())
                .sum(),
        rows);
  }
}
