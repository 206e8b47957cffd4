package dev.flinkdelta.table.internal.dialect;

import dev.flinkdelta.table.internal.sql.SqlText;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Respells {@code x IN (a, b)}. Flink casts each item to the type of {@code x}, so that 7.5 finds 7
 * and 4294967301 finds 5. It compares {@code x = a} in a type that holds both.
 *
 * @param register makes a function known to the planner and returns its name; null where the text
 *     is stored, as in a view
 */
record InLists(Coercions coercions, @Nullable Function<InListFunction, String> register) {
  /** The planner's time grows with the square of a list, and its stack with the length. */
  private static final int MAX_PLANNED_ITEMS = 256;

  /** Returns the test in parentheses, or nothing if Flink gets it right as it is. */
  Optional<String> respell(List<Piece> left, Piece list) {
    List<List<Piece>> items = list.items();
    if (items.isEmpty() || items.stream().anyMatch(List::isEmpty)) {
      return Optional.empty();
    } else if (items.size() > MAX_PLANNED_ITEMS && register != null) {
      List<@Nullable String> constants = items.stream().map(InLists::constant).toList();
      long nulls = items.stream().filter(InLists::isNull).count();
      List<String> values = constants.stream().filter(Objects::nonNull).toList();
      if (values.size() + nulls == items.size()) {
        String name = register.apply(new InListFunction(values, nulls > 0, coercions.zone()));
        return Optional.of(SqlText.name(name) + "(" + Piece.join(left) + ")");
      }
    }
    return items.stream().allMatch(item -> isSafe(left, item))
        ? Optional.empty()
        : Optional.of(anyOf(items.stream().map(item -> equality(left, item)).toList()));
  }

  private static @Nullable String constant(List<Piece> item) {
    boolean typed = item.size() == 2 && item.get(0).is("DATE", "TIMESTAMP");
    return Operands.number(item)
        .or(() -> Operands.string(typed ? item.subList(1, 2) : item))
        .orElse(null);
  }

  private static boolean isNull(List<Piece> item) {
    return item.size() == 1 && item.get(0).is("NULL");
  }

  /** Whether a cast of the item to the left side's type changes nothing that matters. */
  private boolean isSafe(List<Piece> left, List<Piece> item) {
    if (isNull(item)) {
      return true;
    } else if (Operands.string(item).isPresent()) {
      return coercions.align(left, item).right().equals(Piece.join(item));
    }
    return coercions.family(left) == Family.TEXT && !coercions.family(item).isTime();
  }

  private String equality(List<Piece> left, List<Piece> item) {
    List<List<Piece>> fields = fields(left);
    List<List<Piece>> values = fields(item);
    if (fields.size() > 1 && fields.size() == values.size()) {
      return IntStream.range(0, fields.size())
          .mapToObj(i -> equality(fields.get(i), values.get(i)))
          .collect(Collectors.joining(" AND ", "(", ")"));
    } else if (isNull(item)) {
      return "CAST(NULL AS BOOLEAN)";
    } else if (isSafe(left, item)) {
      return Piece.join(left) + " IN (" + Piece.join(item) + ")";
    }
    boolean isWhole = Operands.end(item, 0) == item.size();
    Coercions.Sides sides = coercions.align(left, item);
    String right = isWhole ? sides.right() : "(" + sides.right() + ")";
    Family a = coercions.family(left);
    Family b = coercions.family(item);
    // One side may be text and the other a number, which BETWEEN takes and = refuses.
    return a != b && (a == Family.NUMBER || b == Family.NUMBER) && Operands.string(item).isEmpty()
        ? sides.left() + " BETWEEN " + right + " AND " + right
        : sides.left() + " = " + right;
  }

  private static List<List<Piece>> fields(List<Piece> row) {
    Piece last = row.get(row.size() - 1);
    boolean isRow = row.size() == 1 || (row.size() == 2 && row.get(0).is("ROW"));
    return isRow
            && last.is("(")
            && !last.isQuery()
            && last.items().stream().noneMatch(List::isEmpty)
        ? last.items()
        : List.of();
  }

  /** Halves the list, so that the parser's tree is shallow. */
  private static String anyOf(List<String> tests) {
    int half = tests.size() / 2;
    return tests.size() <= 8
        ? "(" + String.join(" OR ", tests) + ")"
        : "("
            + anyOf(tests.subList(0, half))
            + " OR "
            + anyOf(tests.subList(half, tests.size()))
            + ")";
  }
}
