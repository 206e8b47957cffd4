package dev.flinkdelta.table.internal.dialect;

import static dev.flinkdelta.table.internal.dialect.Piece.at;

import dev.flinkdelta.table.internal.sql.Token.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.types.logical.RowType;

/**
 * The families of the columns that a statement may name. It does not follow scopes: a name has a
 * family only if all that the statement could mean by it agree. Tables are looked up at first need.
 */
final class KnownColumns {
  private final Function<List<String>, Optional<RowType>> tables;
  private final Deque<List<Piece>> unread = new ArrayDeque<>();
  private final Map<List<String>, Family> families = new HashMap<>();

  /** The names of subqueries, whose columns need not be those of a table of the same name. */
  private final Set<String> derived = new HashSet<>();

  private boolean hasUnknownTable;

  KnownColumns(Function<List<String>, Optional<RowType>> tables) {
    this.tables = tables;
  }

  /** Takes in the tables that some text reads, and the names that it defines. */
  void read(List<Piece> text) {
    unread.add(text);
  }

  void addTable(String alias, RowType columns) {
    for (RowType.RowField field : columns.getFields()) {
      add(List.of(alias, field.getName()), Family.of(field.getType()));
      add(List.of(field.getName()), Family.of(field.getType()));
      if (field.getType() instanceof RowType struct) {
        addTable(field.getName(), struct);
      }
    }
  }

  Family familyOf(List<String> name) {
    int size = name.size();
    if (size == 0) {
      return Family.UNKNOWN;
    }
    readAll();
    Family qualified =
        size > 1 && !derived.contains(name.get(size - 2))
            ? families.get(name.subList(size - 2, size))
            : null;
    if (qualified != null) {
      return qualified;
    }
    return hasUnknownTable
        ? Family.UNKNOWN
        : families.getOrDefault(name.subList(size - 1, size), Family.UNKNOWN);
  }

  boolean has(String name) {
    readAll();
    return families.containsKey(List.of(name));
  }

  private void add(List<String> name, Family family) {
    families.merge(name, family, (a, b) -> a == b ? a : Family.UNKNOWN);
  }

  private void readAll() {
    while (!unread.isEmpty()) {
      List<Piece> level = unread.remove();
      String clause = "";
      for (int i = 0; i < level.size(); i++) {
        Piece piece = level.get(i);
        Piece before = at(level, i - 1);
        if (piece.is("SELECT", "FROM", "WHERE", "GROUP", "ORDER", "HAVING", "UPDATE", "SET")) {
          // The FROM of EXTRACT or IS DISTINCT FROM leads to no table.
          boolean isInExpression = piece.is("FROM") && (before.is("DISTINCT") || isCall(level));
          clause = isInExpression ? clause : piece.word();
        } else if (piece.isBrackets()) {
          unread.add(piece.inner());
        } else if (piece.token().isName()) {
          boolean inFrom = clause.equals("FROM") || clause.equals("UPDATE");
          if (before.is("TABLE")
              ? clause.isEmpty() && i == 1
              : inFrom && before.is("FROM", "JOIN", ",", "UPDATE")) {
            readTable(level, i);
          } else if (at(level, i + 1).is("AS") && at(level, i + 2).isQuery()) {
            derived.add(piece.token().value());
          } else if (clause.equals("SELECT") && isAlias(level, i)) {
            add(List.of(piece.token().value()), Family.UNKNOWN);
          } else if (clause.isEmpty() && at(level, i + 2).is("AS") && at(level, i + 3).isQuery()) {
            hasUnknownTable |= !at(level, 0).is("CREATE");
          } else if (inFrom && (before.is("(") || (before.is("AS") && at(level, i - 2).is("(")))) {
            derived.add(piece.token().value());
            // A list after the alias renames the columns.
            hasUnknownTable |= at(level, i + 1).is("(") && !piece.is("ON", "JOIN", "AND", "OR");
          }
        }
      }
    }
  }

  private static boolean isCall(List<Piece> level) {
    return level.stream().noneMatch(piece -> piece.is("SELECT", "DELETE"));
  }

  /** An alias follows AS or an operand, and ends an item of the SELECT list. */
  private static boolean isAlias(List<Piece> level, int i) {
    Piece before = at(level, i - 1);
    Piece after = at(level, i + 1);
    return (after.is(",", "FROM", "UNION") || after.kind() == Kind.END)
        && !before.is("SELECT", "DISTINCT", ",", ".", "AND", "OR", "NOT")
        && (before.kind() != Kind.SYMBOL || before.isBrackets());
  }

  private void readTable(List<Piece> level, int start) {
    int end = Operands.endOfTerm(level, start);
    List<String> name = Operands.columnName(level.subList(start, end));
    if (name.size() == 1 && derived.contains(name.get(0))) {
      return;
    }
    RowType columns = name.isEmpty() ? null : tables.apply(name).orElse(null);
    end += at(level, end).kind() == Kind.HINT ? 1 : 0;
    end += at(level, end).is("AS") ? 1 : 0;
    boolean renames =
        at(level, end + 1).is("(") && !at(level, end).is("WHERE", "ON", "JOIN", "USING");
    if (columns == null || renames) {
      hasUnknownTable = true;
      return;
    }
    addTable(name.get(name.size() - 1), columns);
    addTable(at(level, end).token().value(), columns);
  }
}
