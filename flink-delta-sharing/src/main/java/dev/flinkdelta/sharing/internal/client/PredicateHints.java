package dev.flinkdelta.sharing.internal.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes a filter as the protocol's JSON predicate. A file that a server drops by mistake is lost
 * rows, so the hint keeps only what all servers judge alike: partition columns of a few types.
 */
final class PredicateHints {
  private static final int MAX_CHARACTERS = 32 << 10;
  private static final int MAX_DEPTH = 8;
  private static final Map<DataType, String> TYPES =
      Map.of(
          PrimitiveType.BOOLEAN, "bool",
          PrimitiveType.INTEGER, "int",
          PrimitiveType.LONG, "long",
          PrimitiveType.STRING, "string",
          PrimitiveType.DATE, "date");

  private final Metadata metadata;

  private PredicateHints(Metadata metadata) {
    this.metadata = metadata;
  }

  /** Returns a hint that holds wherever the filter does, or null if there is none. */
  static @Nullable String of(Predicate filter, Metadata metadata) {
    ObjectNode hint = new PredicateHints(metadata).hint(filter, 0);
    String text = hint == null ? null : Json.write(hint);
    return text == null || text.length() > MAX_CHARACTERS ? null : text;
  }

  private @Nullable ObjectNode hint(Predicate predicate, int depth) {
    if (predicate instanceof Predicate.And all && depth < MAX_DEPTH) {
      return join("and", hints(all.terms(), depth));
    } else if (predicate instanceof Predicate.Or any && depth < MAX_DEPTH) {
      List<ObjectNode> terms = hints(any.terms(), depth);
      return terms.size() == any.terms().size() ? join("or", terms) : null;
    } else if (predicate instanceof Predicate.In in) {
      List<Predicate> equalities = new ArrayList<>();
      in.values()
          .forEach(v -> equalities.add(new Predicate.Compare(in.column(), Predicate.Op.EQ, v)));
      return hint(new Predicate.Or(equalities), depth);
    }
    return predicate instanceof Predicate.Leaf leaf ? leaf(leaf) : null;
  }

  private List<ObjectNode> hints(List<Predicate> terms, int depth) {
    return terms.stream().map(term -> hint(term, depth + 1)).filter(Objects::nonNull).toList();
  }

  private @Nullable ObjectNode leaf(Predicate.Leaf leaf) {
    StructField field = metadata.partitionSchema().find(leaf.column()).orElse(null);
    String type = field == null ? null : TYPES.get(field.type());
    if (field == null || type == null) {
      return null;
    }
    ObjectNode column =
        Json.object().put("op", "column").put("name", field.name()).put("valueType", type);
    if (leaf instanceof Predicate.IsNotNull) {
      return op("not", List.of(op("isNull", List.of(column))));
    } else if (!(leaf instanceof Predicate.Compare compare)) {
      // An empty partition value is a NULL, which not every server knows: no hint for IS NULL.
      return null;
    } else {
      String value = PartitionValues.format(field.type(), compare.value());
      // Servers differ in how they order other characters, and in years of other lengths.
      boolean ordered = compare.op() != Predicate.Op.EQ && compare.op() != Predicate.Op.NE;
      if (value == null
          || (ordered && !value.chars().allMatch(c -> c < 128))
          || (field.type() == PrimitiveType.DATE && value.length() != 10)) {
        return null;
      }
      ObjectNode literal =
          Json.object().put("op", "literal").put("value", value).put("valueType", type);
      return comparison(compare.op(), List.of(column, literal));
    }
  }

  private static ObjectNode comparison(Predicate.Op op, List<ObjectNode> sides) {
    return switch (op) {
      case EQ -> op("equal", sides);
      case NE -> op("not", List.of(op("equal", sides)));
      case LT -> op("lessThan", sides);
      case LE -> op("lessThanOrEqual", sides);
      case GT -> op("greaterThan", sides);
      case GE -> op("greaterThanOrEqual", sides);
    };
  }

  private static @Nullable ObjectNode join(String name, List<ObjectNode> terms) {
    return terms.isEmpty() ? null : terms.size() == 1 ? terms.get(0) : op(name, terms);
  }

  private static ObjectNode op(String name, List<ObjectNode> children) {
    ObjectNode node = Json.object().put("op", name);
    node.putArray("children").addAll(children);
    return node;
  }
}
