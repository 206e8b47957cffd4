package dev.flinkdelta.table.internal.definition;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Reads a type in Flink's or Spark's spelling, and gives it back in Flink's. */
public final class TypeSyntax {
  private static final int MAX_DEPTH = 100;

  /** Spark's names. Flink has BINARY too, but takes it for a single byte. */
  private static final Map<String, String> SPARK_NAMES =
      Map.of(
          "LONG", "BIGINT",
          "SHORT", "SMALLINT",
          "BYTE", "TINYINT",
          "REAL", "FLOAT",
          "BINARY", "BYTES",
          "TIMESTAMP_NTZ", "TIMESTAMP");

  private static final String[] SUFFIXES = {
    "WITH LOCAL TIME ZONE", "WITHOUT TIME ZONE", "PRECISION", "ARRAY", "NOT NULL", "NULL"
  };

  private TypeSyntax() {}

  public static String read(Tokens sql) {
    return read(sql, 0);
  }

  /** Parses a type in Flink's spelling. */
  public static DataType parse(String type) {
    return FlinkTypes.toDataType(LogicalTypeParser.parse(type, TypeSyntax.class.getClassLoader()));
  }

  /** Reads a type, with its NOT NULL if it has one, as the column of that name. */
  public static Column readColumn(String name, Tokens sql) {
    String type = read(sql);
    try {
      return Column.physical(name, parse(type));
    } catch (ValidationException | TableException e) {
      throw new DeltaException("Column `" + name + "` has the invalid type " + type + ".", e);
    }
  }

  /** Reads {@code name type, …} to the end. */
  public static StructType readColumns(Tokens sql) {
    List<StructField> fields = new ArrayList<>();
    do {
      fields.add(TableDefinitions.toField(readColumn(sql.name(), sql)));
    } while (sql.accept(","));
    sql.expectEnd();
    return new StructType(fields);
  }

  private static String read(Tokens sql, int depth) {
    if (depth > MAX_DEPTH) {
      throw sql.expected("a type nested at most " + MAX_DEPTH + " deep");
    }
    StringBuilder type = new StringBuilder(base(sql, depth + 1));
    while (sql.sees(SUFFIXES)) {
      for (String suffix : SUFFIXES) {
        if (sql.accept(suffix)) {
          type.append(' ').append(suffix);
        }
      }
    }
    return type.toString();
  }

  private static String base(Tokens sql, int depth) {
    if (sql.accept("STRUCT <", "ROW <")) {
      List<String> fields = new ArrayList<>();
      do {
        fields.add(field(sql, depth));
      } while (sql.accept(","));
      sql.expect(">");
      return "ROW<" + String.join(", ", fields) + ">";
    }
    if (sql.peek().kind() != Token.Kind.WORD) {
      throw sql.expected("a type");
    }
    String name = sql.next().value().toUpperCase(Locale.ROOT);
    if (sql.accept("<")) {
      List<String> arguments = new ArrayList<>();
      do {
        arguments.add(read(sql, depth));
      } while (sql.accept(","));
      sql.expect(">");
      return name + "<" + String.join(", ", arguments) + ">";
    }
    if (sql.sees("(")) {
      String arguments = "(" + sql.parenthesized().rest() + ")";
      return (name.equals("TIMESTAMP_NTZ") ? "TIMESTAMP" : name) + arguments;
    }
    return SPARK_NAMES.getOrDefault(name, name);
  }

  private static String field(Tokens sql, int depth) {
    String name = SqlText.name(sql.name());
    sql.accept(":");
    String field = name + " " + read(sql, depth);
    boolean commented = sql.accept("COMMENT") || sql.peek().kind() == Token.Kind.STRING;
    return commented ? field + " " + SqlText.string(sql.string()) : field;
  }
}
