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
import java.util.LinkedHashMap;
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
    boolean hasQuery = sql.sees("(");
    Tokens from = hasQuery ? sql.parenthesized() : sql;
    Map<String, String> selected = hasQuery ? selection(from) : Map.of();
    String source = from.string();
    if (hasQuery) {
      from.expectEnd();
    }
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
            source,
            selected,
            format,
            files,
            pattern,
            columns,
            byPosition,
            formatOptions,
            copyOptions);
    return Optional.of(CopyInto.run(Session.of(env), NamedTable.resolve(env, name), request));
  }

  /** Reads {@code SELECT a, b AS c FROM}, and returns each source by its target. */
  private static Map<String, String> selection(Tokens query) {
    query.usage(
        "FROM (SELECT column [AS column], ... FROM 'path'). It takes no expressions: each value is cast to its column's type anyway, and a generated column can compute others.");
    query.expect("SELECT");
    Map<String, String> sources = new LinkedHashMap<>();
    if (!query.accept("*")) {
      do {
        String source = query.name();
        String target =
            (query.accept("AS") || (query.peek().isName() && !query.sees("FROM")))
                ? query.name()
                : source;
        if (sources.put(target, source) != null) {
          throw new DeltaException(
              "COPY INTO selects `" + target + "` twice. Name each column once.");
        }
      } while (query.accept(","));
    }
    query.expect("FROM");
    return sources;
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
