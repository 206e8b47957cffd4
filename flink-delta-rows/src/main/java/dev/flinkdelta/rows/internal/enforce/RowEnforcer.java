package dev.flinkdelta.rows.internal.enforce;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StringLimit;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.format.internal.types.LimitedStrings;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Holds rows to a table's rules: defaults, generated and identity columns, NOT NULL, lengths and
 * constraints.
 *
 * <p>A rule that we cannot evaluate exactly refuses the table, never just the rule. For a table
 * without rules, a row passes through untouched.
 */
public final class RowEnforcer {
  private final TableRef table;
  private final StructType schema;
  private final ZoneId zone;
  private final IdentityValues identities;
  private final RowType output;
  private final @Nullable ColumnFiller completion;
  private final @Nullable ValueCheck values;
  private final @Nullable UnaryOperator<RowData> lengths;
  private final Constraint[] conditions;

  private record Constraint(String name, RowExpression expression) {}

  /**
   * Prepares for rows whose columns match the table's by name.
   *
   * @param omitted columns of the input that hold only padding, and so take their defaults
   * @param replaceWhere a condition that every row must meet besides the table's own
   */
  public RowEnforcer(
      TableRef table,
      Metadata metadata,
      RowType input,
      ZoneId zone,
      Set<String> omitted,
      @Nullable String replaceWhere,
      IdentityValues identities) {
    this.identities = identities;
    this.table = table;
    this.schema = metadata.schema();
    this.zone = zone;
    Map<String, LongSupplier> numbered = new HashMap<>();
    for (StructField column : schema.fields()) {
      LongSupplier next = IdentityColumn.of(column).isPresent() ? identities.of(column) : null;
      if (next != null) {
        numbered.put(column.name(), next);
      }
    }
    completion = orRefuse(table, "", () -> ColumnFiller.of(schema, input, omitted, numbered, zone));
    RowType complete = completion == null ? input : completion.outputType();
    output = complete;
    values = orRefuse(table, "", () -> ValueCheck.ofStruct(metadata.schema(), complete, ""));
    lengths = LimitedStrings.ofRows(schema, complete, RowEnforcer::withinLimit);
    Map<String, String> texts = conditionsOf(metadata);
    if (replaceWhere != null) {
      texts.put("'replaceWhere'", replaceWhere);
    }
    conditions =
        texts.entrySet().stream()
            .map(rule -> condition(table, metadata, complete, zone, rule))
            .toArray(Constraint[]::new);
  }

  /** Prepares for a writer that copies another system's rows, and so fills no identity column. */
  public static RowEnforcer of(TableRef table, Metadata metadata, RowType input, ZoneId zone) {
    return of(
        table,
        metadata,
        input,
        zone,
        column -> {
          throw new DeltaException(
              "Cannot write to %s: `%s` is an identity column, which mirroring and dead letters do not fill. Use a table without one."
                  .formatted(table, column.name()));
        });
  }

  public static RowEnforcer of(
      TableRef table, Metadata metadata, RowType input, ZoneId zone, IdentityValues identities) {
    return new RowEnforcer(table, metadata, input, zone, Set.of(), null, identities);
  }

  private static Map<String, String> conditionsOf(Metadata metadata) {
    Map<String, String> texts = new LinkedHashMap<>();
    metadata
        .configuration()
        .forEach(
            (key, text) -> {
              if (key.startsWith(TableProperties.CONSTRAINT_PREFIX)) {
                String name = key.substring(TableProperties.CONSTRAINT_PREFIX.length());
                texts.put("the constraint `" + name + "`", text);
              }
            });
    Types.allFields(metadata.schema())
        .forEach(
            field ->
                field
                    .metadataText(StructField.INVARIANTS)
                    .map(json -> Json.parse(json).path("expression").path("expression").asText())
                    // Fields of two structs may share a name.
                    .ifPresent(
                        text ->
                            texts.merge(
                                "the invariant of `" + field.name() + "`",
                                text,
                                (a, b) -> "(" + a + ") AND (" + b + ")")));
    for (StructField column : metadata.partitionSchema().fields()) {
      if (!column.nullable()
          && (column.type() == PrimitiveType.STRING || column.type() == PrimitiveType.BINARY)) {
        String name = "`" + column.name().replace("`", "``") + "`";
        texts.put(
            "NOT NULL on " + name + ", as an empty partition value is NULL", name + " IS NOT NULL");
      }
    }
    return texts;
  }

  private static Constraint condition(
      TableRef table,
      Metadata metadata,
      RowType rows,
      ZoneId zone,
      Map.Entry<String, String> rule) {
    SparkExpression compiled =
        orRefuse(
            table,
            rule.getKey() + ": ",
            () -> SparkExpression.condition(rule.getValue(), metadata.schema(), zone));
    return new Constraint(
        rule.getKey() + " (" + rule.getValue() + ")",
        RowExpression.asStored(compiled, metadata, rows));
  }

  private static <T extends @Nullable Object> T orRefuse(
      TableRef table, String rule, Supplier<T> compile) {
    try {
      return compile.get();
    } catch (DeltaException e) {
      throw new DeltaException("Cannot write to " + table + " because of " + rule + e.getMessage());
    }
  }

  /** Returns the type of what {@link #apply} returns: the input's columns, then any added ones. */
  public RowType outputType() {
    return output;
  }

  public IdentityValues identities() {
    return identities;
  }

  /** Returns the row to store, or throws {@link BadRowException}. */
  public RowData apply(RowData input) {
    RowData row = completion == null ? input : completion.apply(input);
    row = lengths == null ? row : lengths.apply(row);
    if (values != null) {
      values.check(row);
    }
    for (Constraint condition : conditions) {
      check(condition, row);
    }
    return row;
  }

  /** As in Spark, trailing spaces beyond the length limit are cut. A CHAR is stored without any. */
  private static UnaryOperator<String> withinLimit(String path, StringLimit limit) {
    return text -> {
      String stored = limit.trim(text);
      if (stored.codePointCount(0, stored.length()) > limit.length()) {
        throw new BadRowException(
            "`" + path + "` is longer than its " + limit.length() + " characters");
      }
      return stored;
    };
  }

  /** As in Delta's Spark connector, and unlike in standard SQL, NULL breaks a constraint. */
  private static void check(Constraint condition, RowData row) {
    boolean holds;
    try {
      holds = condition.expression().isTrue(row);
    } catch (DeltaException e) {
      throw new BadRowException(condition.name() + " fails on it: " + e.getMessage());
    }
    if (!holds) {
      throw new BadRowException("it violates " + condition.name());
    }
  }

  /** Returns a column's value in a record that leaves it out. */
  public @Nullable Object defaultOf(String column) {
    return orRefuse(table, "", freshDefaultOf(column));
  }

  /** Returns what evaluates that value anew, as a default may be the current time. */
  public Supplier<@Nullable Object> freshDefaultOf(String column) {
    return orRefuse(
        table, "", () -> ColumnFiller.defaultOf(schema.find(column).orElseThrow(), zone));
  }
}
