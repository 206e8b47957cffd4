package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Lists of properties, in which Spark lets keys, numbers and booleans go without quotes. */
final class PropertySyntax {
  private PropertySyntax() {}

  /** Reads {@code (key = value, …)}. */
  static Map<String, String> read(Tokens sql) {
    Map<String, String> properties = new LinkedHashMap<>();
    Tokens list = sql.parenthesized();
    while (!list.atEnd()) {
      String key = key(list);
      list.accept("=");
      properties.put(key, value(key, list));
      if (!list.atEnd()) {
        list.expect(",");
      }
    }
    return properties;
  }

  static String key(Tokens sql) {
    return sql.peek().kind() == Token.Kind.STRING
        ? sql.string()
        : String.join(".", sql.qualifiedName());
  }

  /** Writes the list as Flink wants it. */
  static String write(Map<String, String> properties) {
    return properties.entrySet().stream()
        .map(entry -> SqlText.string(entry.getKey()) + " = " + SqlText.string(entry.getValue()))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String value(String key, Tokens sql) {
    if (sql.sees("TRUE", "FALSE") || sql.peek().kind() == Token.Kind.NUMBER) {
      return sql.next().value().toLowerCase(Locale.ROOT);
    }
    if (!sql.sees("-") && sql.peek().kind() != Token.Kind.STRING) {
      // The error must not repeat what may be a secret.
      throw new DeltaException("Put the value of '" + key + "' in single quotes.");
    }
    return sql.accept("-") ? "-" + sql.integer() : sql.string();
  }
}
