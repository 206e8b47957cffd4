package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The clauses after the name in CREATE TABLE, read in Flink's or Spark's spelling and order. */
final class CreateTableSyntax {
  private final List<Tokens> elements = new ArrayList<>();
  private final List<String> partitionKeys = new ArrayList<>();
  private final Map<String, String> options = new LinkedHashMap<>();
  private @Nullable String comment;
  private String tail = "";
  private boolean fromQuery;

  private CreateTableSyntax() {}

  /** Returns empty for what only Flink can judge: another connector, or a clause unknown here. */
  static Optional<CreateTableSyntax> read(Tokens sql) {
    CreateTableSyntax table = new CreateTableSyntax();
    if (sql.sees("(")) {
      table.elements.addAll(sql.parenthesized().commaSeparated());
    }
    while (!sql.atEnd()) {
      if (!table.readClause(sql)) {
        return Optional.empty();
      }
    }
    return Optional.of(table)
        .filter(t -> t.options.getOrDefault("connector", "delta").equalsIgnoreCase("delta"));
  }

  boolean namesDelta() {
    return options.containsKey("connector");
  }

  Map<String, String> options() {
    return options;
  }

  boolean isFromQuery() {
    return fromQuery;
  }

  /** Returns the clauses in Flink's spelling and order. */
  String toFlink() {
    Map<String, String> with = new LinkedHashMap<>(options);
    List<String> columns = new ArrayList<>();
    for (Tokens element : elements) {
      if (!readCheck(element.fork(), with)) {
        columns.add(element(element.fork()));
      }
    }
    return (columns.isEmpty() ? "" : " (" + String.join(", ", columns) + ")")
        + (comment == null ? "" : " COMMENT " + SqlText.string(comment))
        + (partitionKeys.isEmpty()
            ? ""
            : " PARTITIONED BY (" + String.join(", ", partitionKeys) + ")")
        + (with.isEmpty() ? "" : " WITH " + PropertySyntax.write(with))
        + (tail.isEmpty() ? "" : " " + tail);
  }

  private boolean readClause(Tokens sql) {
    if (sql.accept("USING")) {
      if (!sql.name().equalsIgnoreCase("delta")) {
        throw new DeltaException(
            "USING takes only DELTA. For other files, write WITH ('connector' = 'filesystem',"
                + " 'path' = '...', 'format' = '...').");
      }
      options.put("connector", "delta");
    } else if (sql.accept("LOCATION")) {
      options.put("table-path", sql.string());
    } else if (sql.accept("COMMENT")) {
      comment = sql.string();
    } else if (sql.accept("WITH", "TBLPROPERTIES", "OPTIONS")) {
      options.putAll(PropertySyntax.read(sql));
    } else if (sql.accept("PARTITIONED BY")) {
      sql.parenthesized().commaSeparated().forEach(this::readPartitionKey);
    } else if (sql.accept("CLUSTER BY")) {
      options.put(ClusterBy.KEY, ColumnPath.toList(ColumnListSyntax.clusterBy(sql)));
    } else if (sql.sees("CLUSTERED BY")) {
      throw new DeltaException(
          "Delta tables have no buckets. Write CLUSTER BY (...) in place of CLUSTERED BY.");
    } else if (sql.sees("SHALLOW CLONE", "DEEP CLONE", "CLONE")) {
      throw new DeltaException(
          "CLONE is not supported. Copy the rows with CREATE TABLE t AS SELECT * FROM source.");
    } else if (sql.sees("AS", "LIKE")) {
      fromQuery = sql.sees("AS");
      tail = sql.rest();
    } else {
      return false;
    }
    return true;
  }

  private void readPartitionKey(Tokens key) {
    Tokens whole = key.fork();
    partitionKeys.add(SqlText.name(key.name()));
    if (key.sees("(")) {
      throw key.expected("a column, as Delta does not partition by a function,");
    }
    if (!key.atEnd()) {
      elements.add(whole); // Hive's way: the column is declared here.
    }
  }

  private static boolean readCheck(Tokens element, Map<String, String> properties) {
    if (element.sees("CHECK (")) {
      throw new DeltaException("A CHECK needs a name. Write CONSTRAINT name CHECK (...).");
    }
    if (!element.sees("CONSTRAINT") || !element.peek(2).is("CHECK")) {
      return false;
    }
    element.next();
    String name = element.name().toLowerCase(Locale.ROOT);
    element.next();
    properties.put("delta.constraints." + name, element.parenthesized().expression());
    element.expectEnd();
    return true;
  }

  private static String element(Tokens element) {
    if (element.sees("PRIMARY KEY", "CONSTRAINT", "WATERMARK FOR", "UNIQUE (")) {
      return notEnforced(element);
    }
    String name = SqlText.name(element.name());
    if (element.atEnd() || element.sees("AS")) {
      return name + " " + element.rest();
    }
    String type = TypeSyntax.read(element);
    refuseColumnExpressions(name, element.fork());
    return name + " " + type + " " + notEnforced(element);
  }

  /** Refuses DEFAULT and GENERATED, which we honour in tables that have them but do not create. */
  static void refuseColumnExpressions(String column, Tokens clauses) {
    clauses.until("DEFAULT", "GENERATED");
    if (!clauses.atEnd()) {
      throw new DeltaException(
          "Column "
              + column
              + " cannot be declared with "
              + clauses.peek().value().toUpperCase(Locale.ROOT)
              + " from Flink. Declare it in Spark, give the value in the INSERT, or use a computed"
              + " column, which is not stored: name AS expression.");
    }
  }

  /** Flink insists on NOT ENFORCED after every primary key. */
  private static String notEnforced(Tokens element) {
    String before = element.until("PRIMARY KEY").rest();
    if (!element.accept("PRIMARY KEY")) {
      return before;
    }
    String columns = element.sees("(") ? " (" + element.parenthesized().rest() + ")" : "";
    element.accept("NOT ENFORCED");
    return before + " PRIMARY KEY" + columns + " NOT ENFORCED " + element.rest();
  }
}
