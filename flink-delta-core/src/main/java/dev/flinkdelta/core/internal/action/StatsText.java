package dev.flinkdelta.core.internal.action;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import java.io.IOException;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The parts of a file's statistics that can be read and changed without the table's schema. */
public final class StatsText {
  public static final String NUM_RECORDS = "numRecords";
  public static final String TIGHT_BOUNDS = "tightBounds";

  private StatsText() {}

  /** Returns the row count. It stops there, which is usually the first field. */
  public static OptionalLong numRecords(@Nullable String stats) {
    if (stats == null) {
      return OptionalLong.empty();
    }
    try (JsonParser parser = Json.MAPPER.createParser(stats)) {
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        if (parser.nextToken() == JsonToken.VALUE_NUMBER_INT && name.equals(NUM_RECORDS)) {
          return OptionalLong.of(parser.getLongValue());
        }
        parser.skipChildren();
      }
      return OptionalLong.empty();
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }

  /** Returns the statistics of a file from which rows were deleted. */
  public static String widen(@Nullable String stats, long numRecords) {
    return Json.write(parseLeniently(stats).put(NUM_RECORDS, numRecords).put(TIGHT_BOUNDS, false));
  }

  /** Statistics are only an aid, so unreadable ones count as absent. */
  public static ObjectNode parseLeniently(@Nullable String stats) {
    try {
      return stats != null && Json.MAPPER.readTree(stats) instanceof ObjectNode object
          ? object
          : Json.object();
    } catch (JsonProcessingException e) {
      return Json.object();
    }
  }
}
