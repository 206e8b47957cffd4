package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.copy.CopyInto;
import dev.flinkdelta.table.internal.copy.CopyRequest;
import dev.flinkdelta.table.internal.session.NamedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.Statement;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** {@code COPY INTO t FROM '/landing' FILEFORMAT = CSV FORMAT_OPTIONS ('sep' = ';')}. */
final class CopyIntoStatement implements Statement {
  private static final String USAGE =
      "COPY INTO t [BY POSITION | (column, ...)] FROM 'path' FILEFORMAT = CSV | JSON | PARQUET [FILES = ('name', ...) | PATTERN = 'glob'] [FORMAT_OPTIONS (...)] [COPY_OPTIONS (...)]";

  @Override
  public Optional<TableResult> tryExecute(Tokens sql, TableEnvironment env) {
    if (!sql.accept("COPY INTO")) {
      return Optional.empty();
    }
    List<String> name = sql.usage(USAGE).tableName();
    boolean byPosition = sql.accept("BY POSITION");
    List<String> columns = !byPosition && sql.sees("(") ? list(sql, Tokens::name) : List.of();
    sql.expect("FROM");
    if (sql.sees("( SELECT")) {
      throw new DeltaException(
          "COPY INTO takes no query: it casts each value to its column's type by itself. Give the path alone, and compute other columns as generated ones.");
    }
    String source = sql.string();
    if (sql.sees("WITH (")) {
      throw new DeltaException(
          "COPY INTO takes no credentials. Set the store's 'fs.*' options on the catalog or the table.");
    }
    sql.expect("FILEFORMAT");
    sql.accept("=");
    String format = sql.peek().kind() == Token.Kind.STRING ? sql.string() : sql.name();
    List<String> files = List.of();
    String pattern = null;
    Map<String, String> formatOptions = Map.of();
    Map<String, String> copyOptions = Map.of();
    while (!sql.atEnd()) {
      if (files.isEmpty() && sql.accept("FILES =", "FILES")) {
        files = list(sql, Tokens::string);
      } else if (pattern == null && sql.accept("PATTERN =", "PATTERN")) {
        pattern = sql.string();
      } else if (formatOptions.isEmpty() && sql.accept("FORMAT_OPTIONS")) {
        formatOptions = PropertySyntax.read(sql);
      } else if (copyOptions.isEmpty() && sql.accept("COPY_OPTIONS")) {
        copyOptions = PropertySyntax.read(sql);
      } else {
        sql.expectEnd();
      }
    }
    CopyRequest request =
        new CopyRequest(
            source, format, files, pattern, columns, byPosition, formatOptions, copyOptions);
    return Optional.of(CopyInto.run(Session.of(env), NamedTable.resolve(env, name), request));
  }

  private static List<String> list(Tokens sql, Function<Tokens, String> item) {
    Tokens inside = sql.parenthesized();
    List<String> items = new ArrayList<>();
    do {
      items.add(item.apply(inside));
    } while (inside.accept(","));
    inside.expectEnd();
    return items;
  }
}
