package dev.flinkdelta.table.internal.guard;

import dev.flinkdelta.table.internal.sql.FlinkSql;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.logical.BinaryType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Gives a type to the NULL in {@code SELECT NULL AS k}, which Spark accepts and Flink does not. */
public final class BareNulls {
  /** A NULL is found in a query's result, behind any star, by a BINARY of a length from here on. */
  private static final int MARKER = 2_000_000_000;

  private final String sql;
  private final List<Token> nulls = new ArrayList<>();
  private final List<Branch> branches = new ArrayList<>();

  /** A SELECT among those of a UNION, and the WITH before them. */
  private record Branch(String with, int start, int end) {}

  private BareNulls(String sql) {
    this.sql = sql;
  }

  /**
   * Returns the query with each NULL cast to the type that another branch of its UNION has there.
   *
   * @param otherwise gives the type for a position and name at which every branch has NULL
   */
  public static String cast(
      TableEnvironment env,
      String query,
      BiFunction<Integer, String, @Nullable LogicalType> otherwise) {
    BareNulls found = new BareNulls(query);
    found.read(Tokens.of(query), "");
    return found.nulls.isEmpty() ? query : found.cast(env, otherwise);
  }

  private void read(Tokens query, String outerWith) {
    String with = outerWith;
    if (query.sees("WITH")) {
      with = query.until("SELECT").rest() + "\n";
    }
    do {
      query.accept("ALL", "DISTINCT");
      Tokens branch = query.until("UNION", "INTERSECT", "EXCEPT", "ORDER BY");
      int start = branch.peek().start();
      if (branch.sees("(")) {
        read(branch.parenthesized(), with);
      } else if (!branch.atEnd()) {
        branches.add(new Branch(with, start, start + branch.fork().rest().length()));
        if (branch.accept("SELECT DISTINCT", "SELECT")) {
          for (Tokens item : branch.until("FROM").commaSeparated()) {
            if (item.sees("NULL AS")
                || (item.sees("NULL") && item.peek(2).kind() == Token.Kind.END)) {
              nulls.add(item.peek());
            }
          }
        }
      }
    } while (query.accept("UNION", "INTERSECT", "EXCEPT"));
  }

  private String cast(
      TableEnvironment env, BiFunction<Integer, String, @Nullable LogicalType> otherwise) {
    Map<Integer, Integer> positions = new HashMap<>();
    Map<Integer, LogicalType> types = new HashMap<>();
    Map<Integer, String> names = new HashMap<>();
    for (Branch branch : branches) {
      String marked = text(branch.start(), branch.end(), i -> "BINARY(" + (MARKER + i) + ")");
      List<Column> columns =
          FlinkSql.query(env, branch.with() + marked).getResolvedSchema().getColumns();
      for (int position = 0; position < columns.size(); position++) {
        LogicalType type = columns.get(position).getDataType().getLogicalType();
        names.putIfAbsent(position, columns.get(position).getName());
        if (type instanceof BinaryType binary && binary.getLength() >= MARKER) {
          positions.put(binary.getLength() - MARKER, position);
        } else {
          types.putIfAbsent(position, type);
        }
      }
    }
    return text(
        0,
        sql.length(),
        i -> {
          int position = positions.getOrDefault(i, 0);
          LogicalType type =
              types.computeIfAbsent(position, p -> otherwise.apply(p, names.getOrDefault(p, "")));
          return type == null ? "STRING" : type.copy(true).asSerializableString();
        });
  }

  private String text(int start, int end, IntFunction<String> typeOfNull) {
    StringBuilder out = new StringBuilder();
    int copied = start;
    for (int i = 0; i < nulls.size(); i++) {
      Token token = nulls.get(i);
      if (token.start() >= start && token.end() <= end) {
        out.append(sql, copied, token.start()).append("CAST(NULL AS " + typeOfNull.apply(i) + ")");
        copied = token.end();
      }
    }
    return out.append(sql, copied, end).toString();
  }
}
