package dev.flinkdelta.source.internal.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommitRhythmTest {
  private static final long INTERVAL = 1000;
  private static final int COMMITS = 200;

  private record Outcome(double meanWait, long longestPause, double looksPerInterval) {}

  @ParameterizedTest
  @ValueSource(longs = {0, 60_000, -60_000})
  void steadyCommitsAreFoundEarlyWhateverTheStoresClock(long skew) {
    Random random = new Random(1);

    Outcome outcome = follow(() -> 10_037 + random.nextInt(100), skew);

    assertThat(outcome.meanWait).isLessThan(INTERVAL / 8.0);
    assertThat(outcome.longestPause).isLessThanOrEqualTo(INTERVAL);
    assertThat(outcome.looksPerInterval).isLessThan(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {500, 5_000, 100_000})
  void unsteadyCommitsWaitNoLongerAndCostAtMostTwiceTheLooks(int longestGap) {
    Random random = new Random(2);

    Outcome outcome = follow(() -> 1 + random.nextInt(longestGap), 0);

    assertThat(outcome.longestPause).isLessThanOrEqualTo(INTERVAL);
    assertThat(outcome.looksPerInterval).isLessThan(2);
  }

  private static Outcome follow(LongSupplier gaps, long skew) {
    CommitRhythm rhythm = new CommitRhythm(INTERVAL);
    long now = 0;
    long waited = 0;
    long longestPause = 0;
    long looks = 0;
    long committedAt = 0;
    for (int version = 0; version < COMMITS; version++) {
      committedAt += gaps.getAsLong();
      for (; now < committedAt; looks++) {
        long pause = rhythm.foundNothing(now).orElse(INTERVAL - now % INTERVAL);
        longestPause = Math.max(longestPause, pause);
        now += pause;
      }
      waited += now - committedAt;
      rhythm.found(new SplitOrigin(SplitOrigin.Kind.APPEND, version, committedAt + skew, 0), now);
    }
    return new Outcome((double) waited / COMMITS, longestPause, (double) looks * INTERVAL / now);
  }
}
