package dev.flinkdelta.sharing.internal.server.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.core.internal.types.Values;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Turns the protocol's JSON predicates into ours. What is not understood excludes no file. */
final class JsonPredicates {
  /** The number of comparisons is limited, because each one is evaluated for every file. */
  private static final int MAX_LEAVES = 1000;

  private static final Map<String, Predicate.Op> COMPARISONS =
      Map.of(
          "equal", Predicate.Op.EQ,
          "lessThan", Predicate.Op.LT,
          "lessThanOrEqual", Predicate.Op.LE,
          "greaterThan", Predicate.Op.GT,
          "greaterThanOrEqual", Predicate.Op.GE);
  private static final Set<DataType> WHOLE =
      Set.of(PrimitiveType.BYTE, PrimitiveType.SHORT, PrimitiveType.INTEGER, PrimitiveType.LONG);

  private final Metadata metadata;
  private boolean complete = true;
  private int leaves;

  JsonPredicates(Metadata metadata) {
    this.metadata = metadata;
  }

  /** Tells whether every part so far was understood. */
  boolean isComplete() {
    return complete;
  }

  Predicate translate(JsonNode node, boolean negated) {
    String op = node.path("op").asText();
    List<JsonNode> children = node.path("children").valueStream().toList();
    if (leaves > MAX_LEAVES) {
      return unknown();
    } else if (op.equals("not") && children.size() == 1) {
      return translate(children.get(0), !negated);
    } else if ((op.equals("and") || op.equals("or")) && !children.isEmpty()) {
      List<Predicate> terms = children.stream().map(child -> translate(child, negated)).toList();
      return op.equals("and") != negated ? Predicate.and(terms) : Predicate.or(terms);
    }
    leaves++;
    Optional<Predicate> leaf = Optional.empty();
    Predicate.Op comparison = COMPARISONS.get(op);
    if (op.equals("isNull") && children.size() == 1) {
      leaf =
          column(children.get(0))
              .map(field -> ColumnPath.of(field.name()))
              .map(path -> negated ? new Predicate.IsNotNull(path) : new Predicate.IsNull(path));
    } else if (comparison != null && children.size() == 2) {
      Predicate.Op wanted = negated ? comparison.negate() : comparison;
      leaf =
          compare(children.get(0), wanted, children.get(1))
              .or(() -> compare(children.get(1), wanted.flip(), children.get(0)));
    }
    return leaf.orElseGet(this::unknown);
  }

  private Predicate unknown() {
    complete = false;
    return Predicate.TRUE;
  }

  private Optional<Predicate> compare(JsonNode column, Predicate.Op op, JsonNode literal) {
    try {
      return column(column)
          .filter(
              field -> literal.path("op").asText().equals("literal") && literal.hasNonNull("value"))
          .filter(field -> isOrderedAs(column, field) && isOrderedAs(literal, field))
          .map(
              field ->
                  new Predicate.Compare(
                      ColumnPath.of(field.name()),
                      op,
                      Values.parse(field.type(), literal.get("value").asText(), ZoneOffset.UTC)));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private Optional<StructField> column(JsonNode node) {
    return metadata
        .schema()
        .find(node.path("name").asText())
        .filter(field -> node.path("op").asText().equals("column") && Types.isScalar(field.type()));
  }

  /**
   * Tells whether the client orders values as the column's type does. It may have cast the column,
   * and 9 sorts before 10 as a number but after it as text.
   */
  private boolean isOrderedAs(JsonNode node, StructField field) {
    DataType type = field.type();
    return switch (node.path("valueType").asText()) {
      case "bool" -> type == PrimitiveType.BOOLEAN;
      case "int", "long" -> WHOLE.contains(type);
      case "string" -> type == PrimitiveType.STRING;
      case "date" -> type == PrimitiveType.DATE;
      case "float" -> type == PrimitiveType.FLOAT;
      case "double" -> type == PrimitiveType.DOUBLE;
      // A partition's value may lack a zone, and then the client's own applies.
      case "timestamp" ->
          type == PrimitiveType.TIMESTAMP && !metadata.isPartitionColumn(field.name());
      default -> false;
    };
  }
}
