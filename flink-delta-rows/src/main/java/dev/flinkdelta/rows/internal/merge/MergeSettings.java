package dev.flinkdelta.rows.internal.merge;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.types.NameLists;
import dev.flinkdelta.rows.internal.merge.MergeProperties.PropertyName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A table's {@link MergeProperties}, read. Whether they suit its columns is for {@link RowMerger}.
 */
public final class MergeSettings {
  /** Columns that are updated together, and only by a change whose sequence is not lower. */
  record Group(List<String> sequence, List<String> columns) {}

  /** The columns in the keys are in lower case. */
  private final Map<PropertyName, String> values = new LinkedHashMap<>();

  private MergeSettings(Map<String, String> properties) {
    new TreeMap<>(properties)
        .forEach(
            (name, value) -> {
              PropertyName key = MergeProperties.parse(name);
              if (key != null) {
                MergeProperties.checkValue(name, value);
                String earlier =
                    values.put(
                        new PropertyName(key.kind(), NameLists.lowerCase(key.columns())), value);
                if (earlier != null && !earlier.equalsIgnoreCase(value)) {
                  throw new DeltaException(
                      "The option '%s' is set twice, to '%s' and '%s'. Keep one."
                          .formatted(key, earlier, value));
                }
              }
            });
  }

  /** Reads the properties that are ours, and refuses a bad value. */
  public static MergeSettings of(Map<String, String> properties) {
    return new MergeSettings(properties);
  }

  public static MergeSettings of(Metadata metadata) {
    return of(metadata.configuration());
  }

  public MergeEngine engine() {
    PropertyName key = ofTable(MergeProperties.ENGINE);
    return MergeProperties.choice(
        key, values.getOrDefault(key, "deduplicate"), MergeEngine.values());
  }

  /** Tells whether a key's next row depends on its current one. */
  public boolean merges() {
    return engine() != MergeEngine.DEDUPLICATE;
  }

  public List<String> sequence() {
    return columns(MergeProperties.SEQUENCE);
  }

  /** Returns whether retractions are dropped, if these properties say. */
  public Optional<Boolean> ignoresDeletes() {
    PropertyName key = ofTable(MergeProperties.IGNORE_DELETE);
    return values.containsKey(key) ? Optional.of(flag(key)) : Optional.empty();
  }

  /** Tells whether an update needs its old row, which must leave the totals. */
  public boolean needsOldRows() {
    return engine() == MergeEngine.AGGREGATION
        || (engine() == MergeEngine.PARTIAL_UPDATE
            && keys().stream()
                .anyMatch(
                    key ->
                        key.kind().equals(MergeProperties.FUNCTION)
                            || key.kind().equals(MergeProperties.DEFAULT_FUNCTION)));
  }

  /** Names all that the plan of a job depends on. */
  public String planName() {
    return engine()
        + (engine() == MergeEngine.PARTIAL_UPDATE && needsOldRows()
            ? " with aggregate functions"
            : "");
  }

  /** Returns the properties set here that a table has otherwise, or lacks. */
  public List<String> differencesFrom(MergeSettings table) {
    return values.keySet().stream()
        .filter(key -> !meaning(key).equals(table.meaning(key)))
        .map(PropertyName::toString)
        .toList();
  }

  /** Returns the properties that ask for more than a table does by default. */
  List<PropertyName> keys() {
    MergeSettings none = of(Map.of());
    return values.keySet().stream().filter(key -> !meaning(key).equals(none.meaning(key))).toList();
  }

  private Object meaning(PropertyName key) {
    return switch (key.kind()) {
      case MergeProperties.ENGINE -> engine();
      case MergeProperties.FUNCTION, MergeProperties.DEFAULT_FUNCTION -> function(key);
      case MergeProperties.SEQUENCE, MergeProperties.GROUP, MergeProperties.REMOVE_ON_GROUP ->
          NameLists.lowerCase(columns(key));
      case MergeProperties.DELIMITER -> values.getOrDefault(key, ",");
      default -> flag(key);
    };
  }

  List<Group> groups() {
    return values.keySet().stream()
        .filter(key -> key.kind().equals(MergeProperties.GROUP))
        .map(key -> new Group(key.columns(), columns(key)))
        .toList();
  }

  Optional<AggregateFunction> functionOf(String column) {
    return function(ofColumn(MergeProperties.FUNCTION, column));
  }

  Optional<AggregateFunction> defaultFunction() {
    return function(ofTable(MergeProperties.DEFAULT_FUNCTION));
  }

  String delimiterOf(String column) {
    return (String) meaning(ofColumn(MergeProperties.DELIMITER, column));
  }

  boolean flag(String kind, String column) {
    return flag(ofColumn(kind, column));
  }

  boolean removesOnDelete() {
    return flag(ofTable(MergeProperties.REMOVE_PARTIAL))
        || flag(ofTable(MergeProperties.REMOVE_AGGREGATE));
  }

  List<String> columns(String property) {
    return columns(ofTable(property));
  }

  private List<String> columns(PropertyName key) {
    String value = values.get(key);
    return value == null ? List.of() : MergeProperties.columns(key, value);
  }

  private Optional<AggregateFunction> function(PropertyName key) {
    return Optional.ofNullable(values.get(key)).map(name -> MergeProperties.function(key, name));
  }

  private boolean flag(PropertyName key) {
    return MergeProperties.flag(key, values.getOrDefault(key, "false"));
  }

  private static PropertyName ofTable(String property) {
    return new PropertyName(property, List.of());
  }

  private static PropertyName ofColumn(String kind, String column) {
    return new PropertyName(kind, NameLists.lowerCase(List.of(column)));
  }
}
