package dev.flinkdelta.rows.internal.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class QuietPauseTest {
  private long second;
  private final QuietPause pause = new QuietPause(() -> Duration.ofSeconds(second).toNanos());

  /** Offers a look each second, and returns how many were taken. */
  private int looksIn(int seconds, boolean changing) {
    int looks = 0;
    for (int i = 0; i < seconds; i++, second++) {
      if (pause.isOver()) {
        pause.looked(changing);
        looks++;
      }
    }
    return looks;
  }

  @Test
  void aQuietTableIsAskedOnceAMinuteAndABusyOneEachTime() {
    assertThat(looksIn(600, true)).isEqualTo(600);
    assertThat(looksIn(600, false)).isBetween(20, 30);
    assertThat(looksIn(600, false)).isEqualTo(10);
    assertThat(looksIn(600, true)).isBetween(540, 600);
  }
}
