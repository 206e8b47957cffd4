package dev.flinkdelta.core.testing;

import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds schemas and properties from the short texts of table-driven tests. */
public final class TableTexts {
  private TableTexts() {}

  /** Reads "a integer; b string!", where a type may be JSON in single quotes and ! is NOT NULL. */
  public static StructType schema(String columns) {
    return new StructType(Stream.of(columns.split(";")).map(TableTexts::field).toList());
  }

  /** Reads "key=value, key=value". Null stands for none. */
  public static Map<String, String> properties(String text) {
    return Stream.ofNullable(text)
        .flatMap(all -> Stream.of(all.split(",\\s*")))
        .map(entry -> entry.split("=", 2))
        .collect(Collectors.toMap(entry -> entry[0], entry -> entry[1]));
  }

  private static StructField field(String text) {
    String[] parts = text.strip().replace("!", "").replace('\'', '"').split(" ", 2);
    String type = parts[1].startsWith("{") ? parts[1] : '"' + parts[1] + '"';
    return SchemaJson.parse(
            "{\"type\":\"struct\",\"fields\":[{\"name\":\"%s\",\"type\":%s,\"nullable\":%s}]}"
                .formatted(parts[0], type, !text.contains("!")))
        .field(0);
  }
}
