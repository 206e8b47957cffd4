package dev.flinkdelta.core.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a named stream has read a table.
 *
 * @param updated when a job last showed that the consumer is alive, or a user reset it
 * @param expiration how long after that upkeep still keeps what it needs; null means for ever
 * @param owner the scan that wrote this record, or null if a user reset it
 */
public record ConsumerRecord(
    String id,
    String tableId,
    ConsumerPosition next,
    Instant updated,
    @Nullable Duration expiration,
    @Nullable String owner) {
  private static final int FORMAT = 1;

  public Optional<Instant> expires() {
    return Optional.ofNullable(expiration).map(updated::plus);
  }

  /** Tells whether upkeep must keep what this consumer has yet to read. */
  public boolean isLive(Snapshot table, Instant now) {
    return tableId.equals(table.metadata().id()) && expires().map(now::isBefore).orElse(true);
  }

  String toJson() {
    return Json.write(
        Json.object()
            .put("format", FORMAT)
            .put("tableId", tableId)
            .put("nextVersion", next.version())
            .put("snapshot", next.snapshot())
            .put("updated", updated.toEpochMilli())
            .put("expirationMillis", expiration == null ? null : expiration.toMillis())
            .put("owner", owner));
  }

  static ConsumerRecord parse(String id, String text) {
    JsonNode json = Json.parse(text);
    if (number(json, "format") != FORMAT) {
      throw new DeltaException("A later release wrote it.");
    }
    return new ConsumerRecord(
        id,
        Json.requiredText(json, "tableId"),
        new ConsumerPosition(number(json, "nextVersion"), json.path("snapshot").asBoolean()),
        Instant.ofEpochMilli(number(json, "updated")),
        json.hasNonNull("expirationMillis")
            ? Duration.ofMillis(number(json, "expirationMillis"))
            : null,
        Json.text(json, "owner"));
  }

  private static long number(JsonNode json, String field) {
    JsonNode value = json.path(field);
    if (!value.isIntegralNumber() || !value.canConvertToLong() || value.asLong() < 0) {
      throw new DeltaException("The field '" + field + "' is not a whole number of 0 or more.");
    }
    return value.asLong();
  }
}
