package dev.flinkdelta.source.internal.enumerator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.source.internal.spec.Pace;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommitRhythmTest {
  private static final long INTERVAL = 1000;
  private static final int COMMITS = 200;
  private static final int LEARNING = 10;

  private static final Pace BY_DEFAULT = new Pace(100, 1000, Pace.UNLIMITED, Pace.UNLIMITED);

  private record Outcome(
      double meanWait, double waitOnceLearnt, long longestPause, double looksPerInterval) {}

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

  @Test
  void anIdleStreamLooksOnceASecond() {
    Outcome outcome = follow(BY_DEFAULT, () -> 600_000, 0);
    assertThat(outcome.looksPerInterval * 10).isBetween(1.0, 1.1);
    assertThat(outcome.longestPause).isLessThanOrEqualTo(1000);
  }

  @ParameterizedTest
  @ValueSource(ints = {1_003, 5_037, 60_011})
  void steadyCommitsAreFoundAsEarlyWithFewerLooks(int period) {
    Random random = new Random(3);
    long[] gaps = random.longs(COMMITS, period, period + 20).toArray();
    Outcome eager = follow(new Pace(100, 100, 0, 0), Arrays.stream(gaps).iterator()::nextLong, 0);
    Outcome thrifty = follow(BY_DEFAULT, Arrays.stream(gaps).iterator()::nextLong, 0);
    assertThat(thrifty.waitOnceLearnt).isLessThan(eager.waitOnceLearnt + 2);
    assertThat(thrifty.meanWait).isLessThan(20);
    assertThat(thrifty.looksPerInterval).isLessThan(eager.looksPerInterval * 0.75);
  }

  @ParameterizedTest
  @CsvSource({"s3://lake/t,,1000", "s3://lake/t,100,100", "s3://lake/t,5000,5000", "/tmp/t,,100"})
  void onlyTheDefaultOnARemoteStoreSlowsDown(String path, String interval, long idleMillis) {
    TableRef table = TableRef.of(path);
    Map<String, String> options =
        interval == null ? Map.of() : Map.of("updateCheckIntervalMillis", interval);
    assertThat(
            ReadOptions.ofSql(table, options, true, ZoneOffset.UTC)
                .pace(table)
                .pauseAfter(Long.MAX_VALUE))
        .isEqualTo(idleMillis);
  }

  private static Outcome follow(LongSupplier gaps, long skew) {
    return follow(new Pace(INTERVAL, INTERVAL, Pace.UNLIMITED, Pace.UNLIMITED), gaps, skew);
  }

  private static Outcome follow(Pace pace, LongSupplier gaps, long skew) {
    long interval = pace.intervalMillis();
    CommitRhythm rhythm = new CommitRhythm(pace, 0);
    long now = 0;
    long waited = 0;
    long waitedOnceLearnt = 0;
    long longestPause = 0;
    long looks = 0;
    long committedAt = 0;
    for (int version = 0; version < COMMITS; version++) {
      committedAt += gaps.getAsLong();
      for (; now < committedAt; looks++) {
        OptionalLong extra = rhythm.foundNothing(now);
        long pause = extra.orElse(interval - now % interval);
        while (extra.isEmpty() && !rhythm.takeRegularCheck(now + pause)) {
          pause += interval;
        }
        longestPause = Math.max(longestPause, pause);
        now += pause;
      }
      waited += now - committedAt;
      waitedOnceLearnt += version < LEARNING ? 0 : now - committedAt;
      rhythm.found(new SplitOrigin(SplitOrigin.Kind.APPEND, version, committedAt + skew, 0), now);
    }
    return new Outcome(
        (double) waited / COMMITS,
        (double) waitedOnceLearnt / (COMMITS - LEARNING),
        longestPause,
        (double) looks * interval / now);
  }
}
