package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.definition.ColumnClause;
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
  private static final String NOT_NULL = " NOT NULL";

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
        columns.add(element(element.fork(), with));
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
          "CLONE follows the table's name, as the clone takes its columns from the source. Write CREATE TABLE t [SHALLOW | DEEP] CLONE s [TBLPROPERTIES (...)] [LOCATION 'path'].");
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

  private static String element(Tokens element, Map<String, String> options) {
    if (element.sees("PRIMARY KEY", "CONSTRAINT", "WATERMARK FOR", "UNIQUE (")) {
      return notEnforced(element);
    }
    String column = element.name();
    String name = SqlText.name(column);
    if (element.atEnd() || element.sees("AS")) {
      return name + " " + element.rest();
    }
    String type = TypeSyntax.read(element);
    if (!element.contains("DEFAULT", "GENERATED")) {
      return name + " " + type + " " + notEnforced(element);
    }
    String before = element.until("DEFAULT", "GENERATED").rest();
    ColumnClause clause = ColumnClause.read(element);
    Tokens others = Tokens.of(before + " " + element.rest());
    if (others.contains("DEFAULT", "GENERATED")) {
      throw new DeltaException(
          "Column " + name + " can have only one DEFAULT or GENERATED clause.");
    }
    String attributes = others.until("NOT NULL").rest();
    boolean notNull = others.accept("NOT NULL") || type.endsWith(NOT_NULL);
    options.put(ColumnClause.PREFIX + column, clause.notNull(notNull).toOption());
    return name
        + " "
        + type.replaceFirst(NOT_NULL + "$", "")
        + " "
        + notEnforced(Tokens.of(attributes + " " + others.rest()));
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
