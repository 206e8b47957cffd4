package dev.flinkdelta.rows.internal.merge;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.merge.MergeProperties.PropertyName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table's columns, each with the part that its merge engine gives it. Settings that do not suit
 * the table or each other, or that would have no effect, are refused here.
 */
public final class MergeColumns {
  /**
   * Columns that a change updates together.
   *
   * @param sequence the columns that decide whether a change is late, or none if it never is
   * @param optional whether a change without a sequence value passes over the group
   * @param removesRow whether a delete that is not late removes the whole row
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Group(int[] sequence, int[] columns, boolean optional, boolean removesRow) {}

  final RowType type;
  final int[] key;

  /** The first has the columns of no sequence group. A generated column is in none. */
  final List<Group> groups = new ArrayList<>();

  /** The aggregator of each column that is in a group. */
  final Aggregator[] aggregators;

  private final StructType schema;
  private final MergeSettings settings;
  private final BitSet taken = new BitSet();

  /** Takes the sequence of the whole row, which for {@code deduplicate} is the job's to choose. */
  MergeColumns(
      StructType schema, MergeSettings settings, List<String> primaryKey, List<String> sequence) {
    this.schema = schema;
    this.settings = settings;
    this.type = FlinkTypes.toFlink(schema);
    this.key = primaryKey.stream().mapToInt(name -> find(name, "the primary key")).toArray();
    this.aggregators = new Aggregator[type.getFieldCount()];
    Arrays.stream(key).forEach(taken::set);
    checkOptions();
    int[] order = sequenceOf(sequence, "'" + MergeProperties.SEQUENCE + "'");
    Arrays.stream(order).forEach(taken::set);
    List<String> removing = settings.columns(MergeProperties.REMOVE_ON_GROUP);
    settings.groups().forEach(group -> addGroup(group, removing));
    for (String name : removing) {
      int column = find(name, "'" + MergeProperties.REMOVE_ON_GROUP + "'");
      require(
          groups.stream()
              .anyMatch(group -> Arrays.stream(group.sequence).anyMatch(i -> i == column)),
          "'%s' names `%s`, which orders no sequence group. Name one that does.",
          MergeProperties.REMOVE_ON_GROUP,
          name);
    }
    int[] rest =
        IntStream.range(0, aggregators.length)
            .filter(i -> !taken.get(i) && !isGenerated(i))
            .toArray();
    Arrays.stream(rest).forEach(column -> aggregate(column, false));
    groups.add(0, new Group(order, rest, false, false));
    settings.keys().forEach(this::checkColumnOption);
  }

  /** Refuses merge properties that a table with this primary key could not follow. */
  public static void check(Metadata table, List<String> primaryKey) {
    MergeSettings settings = MergeSettings.of(table);
    if (!settings.keys().isEmpty()) {
      require(
          !primaryKey.isEmpty(),
          "'%s' says how the changes to a key are merged, but there is no primary key. Give the table a key, or remove the option.",
          settings.keys().get(0));
      MergeColumns columns =
          new MergeColumns(table.schema(), settings, primaryKey, settings.sequence());
      settings
          .sequence()
          .forEach(name -> columns.stored(name, "'" + MergeProperties.SEQUENCE + "'"));
    }
  }

  private void checkOptions() {
    MergeEngine engine = settings.engine();
    for (PropertyName option : settings.keys()) {
      Set<MergeEngine> engines =
          switch (option.kind()) {
            case MergeProperties.ENGINE, MergeProperties.IGNORE_DELETE -> Set.of(engine);
            case MergeProperties.SEQUENCE ->
                EnumSet.complementOf(EnumSet.of(MergeEngine.FIRST_ROW));
            case MergeProperties.GROUP,
                MergeProperties.REMOVE_PARTIAL,
                MergeProperties.REMOVE_ON_GROUP ->
                Set.of(MergeEngine.PARTIAL_UPDATE);
            case MergeProperties.REMOVE_AGGREGATE -> Set.of(MergeEngine.AGGREGATION);
            default -> EnumSet.of(MergeEngine.PARTIAL_UPDATE, MergeEngine.AGGREGATION);
          };
      require(
          engines.contains(engine),
          "'%s' has no effect with the merge engine %s. Set '%s' to one of %s, or remove the option.",
          option,
          engine,
          MergeProperties.ENGINE,
          engines);
    }
    boolean removes =
        settings.removesOnDelete() || !settings.columns(MergeProperties.REMOVE_ON_GROUP).isEmpty();
    require(
        !removes || !settings.ignoresDeletes().orElse(false),
        "With '%s', no delete could remove a record. Keep one of the two options.",
        MergeProperties.IGNORE_DELETE);
    require(
        !settings.removesOnDelete() || settings.groups().isEmpty(),
        "'%s' does not go with sequence groups. Use '%s'.",
        MergeProperties.REMOVE_PARTIAL,
        MergeProperties.REMOVE_ON_GROUP);
    require(
        !removes || settings.sequence().isEmpty(),
        "A removed record leaves no '%s' to compare with, so a late change would bring it back. Keep one of the two options.",
        MergeProperties.SEQUENCE);
  }

  private void addGroup(MergeSettings.Group declared, List<String> removing) {
    String user = "'" + new PropertyName(MergeProperties.GROUP, declared.sequence()) + "'";
    int[] sequence = sequenceOf(declared.sequence(), user);
    int[] columns =
        declared.columns().stream()
            .mapToInt(name -> stored(name, user))
            .distinct()
            .filter(column -> Arrays.stream(sequence).noneMatch(i -> i == column))
            .toArray();
    IntStream.concat(Arrays.stream(sequence), Arrays.stream(columns))
        .forEach(
            column -> {
              require(
                  !taken.get(column),
                  "%s names `%s`, which is in the primary key, in '%s' or in another group. Name each column once.",
                  user,
                  name(column),
                  MergeProperties.SEQUENCE);
              taken.set(column);
            });
    Arrays.stream(columns).forEach(column -> aggregate(column, true));
    boolean removesRow =
        removing.stream()
            .anyMatch(name -> declared.sequence().stream().anyMatch(name::equalsIgnoreCase));
    groups.add(new Group(sequence, columns, true, removesRow));
  }

  private void aggregate(int column, boolean grouped) {
    RowType.RowField field = type.getFields().get(column);
    AggregateFunction byDefault =
        grouped || !settings.merges()
            ? AggregateFunction.LAST_VALUE
            : AggregateFunction.LAST_NON_NULL_VALUE;
    AggregateFunction function =
        settings.functionOf(field.getName()).or(settings::defaultFunction).orElse(byDefault);
    String needed = function.needsOtherThan(field.getType());
    require(
        needed == null,
        "Column `%s` is %s, but %s needs %s. Change its type, or set 'fields.%1$s.%s' to another function.",
        field.getName(),
        schema.field(column).type(),
        function,
        String.valueOf(needed),
        MergeProperties.FUNCTION);
    require(
        grouped || function == byDefault || settings.engine() == MergeEngine.AGGREGATION,
        "A partial update aggregates only the columns of a sequence group, and `%s` is in none. Add it to a 'fields.SEQUENCE.%s', or set '%s' = 'aggregation'.",
        field.getName(),
        MergeProperties.GROUP,
        MergeProperties.ENGINE);
    Aggregator aggregator = Aggregators.of(function, field, settings);
    // An INSERT cannot leave out a VARIANT, which gets a NULL instead. That must not wipe it.
    boolean keepsValue =
        function == AggregateFunction.LAST_VALUE
            && settings.merges()
            && FlinkTypes.holdsVariant(field.getType());
    aggregators[column] =
        keepsValue
            ? new Aggregator(
                function, (total, value) -> value == null ? total : value, aggregator.retract())
            : aggregator;
  }

  private void checkColumnOption(PropertyName option) {
    if (option.columns().isEmpty() || option.kind().equals(MergeProperties.GROUP)) {
      return;
    }
    int column = stored(option.columns().get(0), "'" + option + "'");
    require(
        aggregators[column] != null,
        "'%s' names a key or sequence column, which is not aggregated. Remove the option.",
        option);
    AggregateFunction function = aggregators[column].function();
    boolean applies =
        switch (option.kind()) {
          case MergeProperties.DELIMITER -> function == AggregateFunction.LISTAGG;
          case MergeProperties.DISTINCT ->
              function == AggregateFunction.LISTAGG || function == AggregateFunction.COLLECT;
          default -> true;
        };
    require(applies, "'%s' has no effect on the function %s. Remove the option.", option, function);
    require(
        !settings.flag(MergeProperties.DISTINCT, name(column))
            || !settings.delimiterOf(name(column)).isEmpty(),
        "Without a delimiter, the items of `%s` cannot be told apart. Give it one.",
        name(column));
  }

  private int[] sequenceOf(List<String> names, String user) {
    int[] columns =
        names.stream()
            .mapToInt(name -> settings.merges() ? stored(name, user) : find(name, user))
            .toArray();
    for (int column : columns) {
      require(
          Aggregators.isComparable(type.getTypeAt(column)),
          "Column `%s` is named by %s, but is %s. Use a number, string, binary, boolean, date or timestamp column.",
          name(column),
          user,
          schema.field(column).type());
    }
    return columns;
  }

  private int stored(String name, String user) {
    int column = find(name, user);
    require(
        !isGenerated(column),
        "Column `%s` is named by %s, but is generated only after changes have been merged. Name another.",
        name,
        user);
    return column;
  }

  private int find(String name, String user) {
    int column = FlinkTypes.indexOf(type, name);
    require(
        column >= 0,
        "Column `%s` is named by %s, but would not be among the stored columns %s. Name one of those, or remove the option.",
        name,
        user,
        schema.names());
    return column;
  }

  private boolean isGenerated(int column) {
    return schema.field(column).metadata().containsKey(StructField.GENERATION_EXPRESSION);
  }

  String name(int column) {
    return schema.field(column).name();
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private static void require(boolean holds, String problem, Object... arguments) {
    if (!holds) {
      throw new DeltaException(problem.formatted(arguments));
    }
  }
}
