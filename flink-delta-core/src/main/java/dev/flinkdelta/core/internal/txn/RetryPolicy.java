package dev.flinkdelta.core.internal.txn;

import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * How a commit retries.
 *
 * @param maxRetries how often to try again after another writer took the version
 * @param timeout the longest wait for one step against the store
 */
public record RetryPolicy(
    int maxRetries, Duration minBackoff, Duration maxBackoff, Duration timeout)
    implements Serializable {
  public static final RetryPolicy DEFAULT =
      new RetryPolicy(100, Duration.ofMillis(10), Duration.ofSeconds(2), Duration.ofMinutes(2));

  /** Returns the pause before a retry, drawn at random so that rivals fall out of step. */
  long pauseMillis(int retry) {
    long ceiling = Math.min(maxBackoff.toMillis(), minBackoff.toMillis() << Math.min(retry, 20));
    return ThreadLocalRandom.current().nextLong(ceiling / 2, ceiling + 1);
  }
}
