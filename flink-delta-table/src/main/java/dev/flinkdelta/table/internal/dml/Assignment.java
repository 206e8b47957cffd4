package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.table.internal.definition.DefaultValues;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Map;

/**
 * {@code column = value}.
 *
 * @param column a path through structs, which may start with the table's alias
 * @param value an expression in Flink SQL
 */
public record Assignment(List<String> column, String value) {
  /** Reads all that is left, as the list after SET. */
  public static List<Assignment> parseAll(Tokens sql) {
    return sql.commaSeparated().stream().map(Assignment::parse).toList();
  }

  /** Takes a builder's map from columns to expressions. */
  public static List<Assignment> allOf(Map<String, String> values) {
    return values.entrySet().stream()
        .map(entry -> new Assignment(column(Tokens.of(entry.getKey())), entry.getValue()))
        .toList();
  }

  static List<Assignment> respell(List<Assignment> typed, Dialect dialect) {
    return typed.stream()
        .map(
            one ->
                one.isDefault() ? one : new Assignment(one.column, dialect.expression(one.value)))
        .toList();
  }

  boolean isDefault() {
    return DefaultValues.isKeyword(Tokens.of(value));
  }

  static List<String> column(Tokens name) {
    List<String> column = name.qualifiedName();
    name.expectEnd();
    return column;
  }

  private static Assignment parse(Tokens item) {
    List<String> column = item.qualifiedName();
    item.expect("=");
    return new Assignment(column, item.expression());
  }
}
