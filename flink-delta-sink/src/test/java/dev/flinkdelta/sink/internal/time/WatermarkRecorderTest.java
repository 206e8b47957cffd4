package dev.flinkdelta.sink.internal.time;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.progress.WriterWatermark;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.sink.internal.state.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;

/** Stories on a clock of the test's own, in seconds, with the default options. */
class WatermarkRecorderTest {
  private static final long START = 1_700_000_000_000L;
  private static final long HOUR = 3_600;

  private final Map<String, WatermarkRecorder> recorders = new HashMap<>();
  private Watermarks table = Watermarks.of(null);

  @Test
  void aWatermarkWithoutRowsIsCommittedSoonAndThenOnceAMinute() {
    commit("a", at(0), 0, true);

    assertThat(idleCommits(200, second -> at(second)))
        .containsExactly(2L, 4L, 8L, 16L, 32L, 64L, 124L, 184L);
    assertThat(table.ofTable()).isEqualTo(184);
  }

  @Test
  void aWatermarkThatStandsStillIsOnlyKeptAlive() {
    commit("a", at(7), 0, true);

    assertThat(idleCommits(1_000, second -> at(7))).containsExactly(300L, 600L, 900L);
  }

  @Test
  void anIdleInputAndOneWithoutWatermarksMakeNoCommit() {
    assertThat(idleCommits(HOUR, second -> Progress.NONE)).isEmpty();
    commit("a", at(7), 0, true);

    assertThat(idleCommits(HOUR, second -> new Progress(7, true, false))).isEmpty();
  }

  @Test
  void theSlowestWriterHoldsTheTableBackUntilItTimesOut() {
    commit("slow", at(10), 0, true);
    assertThat(commit("a", at(50), 899, true)).isEqualTo(10);
    assertThat(commit("a", at(60), 900, true)).isEqualTo(60);
    assertThat(commit("slow", at(20), 901, true)).isEqualTo(20);
  }

  @Test
  void aWriterThatHasEndedCountsOnlyWhenNoOtherIsAlive() {
    assertThat(commit("backfill", new Progress(5, false, true), 0, true)).isEqualTo(5);
    assertThat(commit("a", at(50), 1, true)).isEqualTo(50);
    assertThat(commit("other", new Progress(900, false, true), 2, true)).isEqualTo(50);
  }

  @Test
  void afterAnOutageTheFirstWriterBackWaitsForTheOthers() {
    commit("slow", at(10), 0, true);
    commit("a", at(50), 1, true);

    assertThat(commit("a", at(60), HOUR, true)).isEqualTo(10);
    assertThat(commit("a", at(70), HOUR + 600, true)).isEqualTo(10);
    assertThat(commit("a", at(80), HOUR + 901, true)).isEqualTo(80);
  }

  @Test
  void aWriterThatCommitsSeldomWaitsForADeadOneOnlyOnce() {
    commit("dead", at(10), 0, true);
    commit("a", at(50), 1, true);

    assertThat(commit("a", at(60), 1_200, true)).isEqualTo(10);
    assertThat(commit("a", at(70), 2_400, true)).isEqualTo(70);
  }

  @Test
  void aWriterThatCameBackIsWaitedForAfterTheNextOutageToo() {
    for (long hour = 0; hour < 3; hour++) {
      commit("slow", at(10), hour * HOUR + 1, true);
      commit("a", at(50), hour * HOUR + 2, true);

      assertThat(commit("a", at(60), (hour + 1) * HOUR, true)).isEqualTo(10);
    }
  }

  @Test
  void oneOfManyTablesGetsOnlyHeartbeatsOnceItIsLongQuiet() {
    recorders.put("a", new WatermarkRecorder(new Configuration(), true, START));
    commit("a", at(0), 0, true);

    assertThat(idleCommits(1_600, second -> at(second)))
        .startsWith(2L, 4L, 8L)
        .endsWith(844L, 904L, 1_204L, 1_504L);
  }

  @Test
  void aRestartDoesNotWakeQuietTablesButAnIntervalThatIsSetHolds() {
    recorders.put("a", new WatermarkRecorder(new Configuration(), true, START));
    assertThat(idleCommits(700, second -> at(second))).containsExactly(1L, 301L, 601L);

    table = Watermarks.of(null);
    Configuration options =
        new Configuration().set(TimeOptions.WATERMARK_INTERVAL, Duration.ofSeconds(100));
    recorders.put("a", new WatermarkRecorder(options, true, START));
    assertThat(idleCommits(250, second -> at(second))).containsExactly(1L, 101L, 201L);
  }

  @Test
  void aRestoredInputStandsAtTheWatermarkThatItLastReported() {
    InputProgress before = new InputProgress(1, WriterWatermark.NONE);
    before.advance(10);
    before.atBarrier();
    before.advance(20);
    before.atBarrier();

    InputProgress restored = new InputProgress(1, before.reported());
    restored.advance(5);

    assertThat(restored.atBarrier()).isEqualTo(at(10));
    assertThat(restored.atBarrier()).isEqualTo(at(10));
  }

  @Test
  void aRestartDoesNotLowerAWritersWatermark() {
    commit("a", at(50), 0, true);

    assertThat(commit("a", at(40), 1, true)).isEqualTo(50);
  }

  @Test
  void withoutAlignedBarriersTheWatermarkWaitsACheckpoint() {
    InputProgress input = new InputProgress(1, WriterWatermark.NONE);
    input.advance(10);
    assertThat(input.atBarrier().watermark()).isEqualTo(WriterWatermark.NONE);
    input.advance(20);
    assertThat(input.atBarrier().watermark()).isEqualTo(10);
    input.advance(Long.MAX_VALUE);
    assertThat(input.atEnd()).isEqualTo(new Progress(20, false, true));
  }

  /** Takes a checkpoint without rows each second, and returns those that were committed. */
  private List<Long> idleCommits(long seconds, LongFunction<Progress> progress) {
    List<Long> committed = new ArrayList<>();
    for (long second = 1; second <= seconds; second++) {
      if (recorder("a").isDue(table, "a", progress.apply(second), START + second * 1000)) {
        commit("a", progress.apply(second), second, false);
        committed.add(second);
      }
    }
    return committed;
  }

  private long commit(String writer, Progress progress, long second, boolean withRows) {
    long now = START + second * 1000;
    table = table.with(recorder(writer).records(table, writer, progress, now));
    recorder(writer).committed(withRows, now);
    return table.ofTable();
  }

  private WatermarkRecorder recorder(String writer) {
    return recorders.computeIfAbsent(
        writer, unused -> new WatermarkRecorder(new Configuration(), false, START));
  }

  private static Progress at(long watermark) {
    return new Progress(watermark, false, false);
  }
}
