package dev.flinkdelta.format.internal.encode;

import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * Finds the format that suits one kind of page of one column, by trying each on a page now and
 * then.
 *
 * <p>It lasts as long as its writer, across files, so trials take little of the time. It is
 * thread-safe.
 */
final class FormatChooser {
  // No trial is made on a smaller page, whose result would say little about later pages.
  private static final int MIN_TRIAL_BYTES = 2048;
  private static final int FIRST_INTERVAL = 32;
  private static final int LAST_INTERVAL = 512;
  // What a byte costs before compression, beside 1 for a byte after it. Writer and reader both
  // spend time on each byte that passes through the codec.
  private static final double COST_OF_INPUT = 0.008;

  private @Nullable PageFormat chosen;
  private int interval = FIRST_INTERVAL;
  private long bytesUntilTrial;

  /** A page that can be encoded several times. */
  interface Sample {
    /** Returns the page in an encoding. It is valid until the next call. */
    ByteSink encode(Encoding encoding);
  }

  /**
   * Returns the format for a page.
   *
   * @param encodings the possible ones; the first is the one that readers decode fastest
   * @param bytes about the page's size
   */
  synchronized PageFormat choose(
      List<Encoding> encodings, long bytes, Sample page, PageWorkspace scratch) throws IOException {
    PageFormat format = chosen;
    bytesUntilTrial -= bytes;
    if (bytesUntilTrial <= 0
        && bytes >= MIN_TRIAL_BYTES
        && (encodings.size() > 1 || scratch.codec.hasEfforts())) {
      format = best(encodings, page, scratch);
      // Data that does not shrink is tried again soon. That is quick, and if the data changes, the
      // least effort would store it almost raw.
      boolean settled = format.equals(chosen) && format.effort() != Codec.Effort.LEAST;
      interval = settled ? Math.min(LAST_INTERVAL, 4 * interval) : FIRST_INTERVAL;
      bytesUntilTrial = interval * bytes;
      chosen = format;
    }
    return format != null && encodings.contains(format.encoding())
        ? format
        : new PageFormat(encodings.get(0), Codec.Effort.LOW);
  }

  /** Tells whether the latest trial found that this column repays the codec's hardest work. */
  synchronized boolean repaysEffort() {
    return chosen != null && chosen.effort() == Codec.Effort.HIGH;
  }

  private static PageFormat best(List<Encoding> encodings, Sample page, PageWorkspace scratch)
      throws IOException {
    Map<PageFormat, Double> costs = new LinkedHashMap<>();
    for (Encoding encoding : encodings) {
      tryOut(new PageFormat(encoding, Codec.Effort.LOW), page, scratch, costs);
    }
    if (scratch.codec.hasEfforts()) {
      Encoding leader = cheapest(costs).encoding();
      tryOut(new PageFormat(leader, Codec.Effort.LEAST), page, scratch, costs);
      tryOut(new PageFormat(leader, Codec.Effort.HIGH), page, scratch, costs);
      // At a high effort the codec finds values that repeat, but only if the encoding has left them
      // whole, as the first one does.
      tryOut(new PageFormat(encodings.get(0), Codec.Effort.HIGH), page, scratch, costs);
    }
    return cheapest(costs);
  }

  private static void tryOut(
      PageFormat format, Sample page, PageWorkspace scratch, Map<PageFormat, Double> costs)
      throws IOException {
    if (!costs.containsKey(format)) {
      ByteSink encoded = page.encode(format.encoding());
      costs.put(
          format,
          scratch.compress(encoded, format.effort()).size * format.effort().handicap
              + encoded.size * COST_OF_INPUT);
    }
  }

  private static PageFormat cheapest(Map<PageFormat, Double> costs) {
    return Collections.min(costs.entrySet(), Map.Entry.comparingByValue()).getKey();
  }
}
