package dev.flinkdelta.table.internal.sql;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.util.Optional;

/**
 * Writes instants of the hour that a zone's clocks show twice when they go back. The text of a
 * local time does not tell which of the two is meant, and Flink reads no offset in a literal.
 */
public final class RepeatedHour {
  private RepeatedHour() {}

  /** Returns a constant for the instant, or empty if its local time is unambiguous. */
  public static Optional<String> constant(Instant instant, ZoneId zone) {
    if (zone.getRules().getValidOffsets(LocalDateTime.ofInstant(instant, zone)).size() == 1) {
      return Optional.empty();
    } else if (instant.get(ChronoField.NANO_OF_SECOND) % 1_000_000 == 0) {
      return Optional.of("TO_TIMESTAMP_LTZ(" + instant.toEpochMilli() + ", 3)");
    }
    // TO_TIMESTAMP_LTZ takes only milliseconds, so count on from the day before.
    LocalDateTime dayBefore = LocalDateTime.ofInstant(instant.minus(Duration.ofHours(24)), zone);
    return Optional.of(
        "CAST(CAST(%s AS TIMESTAMP_LTZ(6)) + INTERVAL '24' HOUR AS TIMESTAMP_LTZ(6))"
            .formatted(SqlText.timestamp(dayBefore)));
  }
}
