package dev.flinkdelta.rows.internal.merge;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.text.Spelling;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The names of the table properties that choose and tune a merge engine, and their single values.
 */
public final class MergeProperties {
  public static final String ENGINE = "merge-engine";
  public static final String SEQUENCE = "sequence.field";
  public static final String IGNORE_DELETE = "ignore-delete";

  static final String DEFAULT_FUNCTION = "fields.default-aggregate-function";
  static final String REMOVE_PARTIAL = "partial-update.remove-record-on-delete";
  static final String REMOVE_AGGREGATE = "aggregation.remove-record-on-delete";
  static final String REMOVE_ON_GROUP = "partial-update.remove-record-on-sequence-group";

  // These follow "fields." and the name of a column.
  static final String FUNCTION = "aggregate-function";
  static final String GROUP = "sequence-group";
  static final String IGNORE_RETRACT = "ignore-retract";
  static final String DISTINCT = "distinct";
  static final String DELIMITER = "list-agg-delimiter";

  private static final List<String> OF_TABLE =
      List.of(
          ENGINE,
          SEQUENCE,
          IGNORE_DELETE,
          DEFAULT_FUNCTION,
          REMOVE_PARTIAL,
          REMOVE_AGGREGATE,
          REMOVE_ON_GROUP);
  private static final List<String> OF_COLUMN =
      List.of(FUNCTION, GROUP, IGNORE_RETRACT, DISTINCT, DELIMITER);
  private static final Pattern FIELD = Pattern.compile("(?is)fields\\.(.+)\\.([^.]+)");
  private static final Pattern OLD_IGNORE_DELETE =
      Pattern.compile("(deduplicate|first-row|partial-update)\\.ignore-delete");

  /**
   * A property's name, taken apart.
   *
   * @param columns empty for a property of the whole table
   */
  record PropertyName(String kind, List<String> columns) {
    @Override
    public String toString() {
      return columns.isEmpty() ? kind : "fields." + String.join(",", columns) + "." + kind;
    }
  }

  private MergeProperties() {}

  public static boolean isKey(String key) {
    return parse(key) != null;
  }

  /** Returns the property that an unknown name is probably a slip for. */
  public static Optional<String> meantBy(String key) {
    Matcher field = FIELD.matcher(key);
    if (isKey(key)) {
      return Optional.empty();
    } else if (field.matches()) {
      return closeTo(field.group(2), OF_COLUMN)
          .map(kind -> "fields." + field.group(1) + "." + kind);
    }
    return closeTo(key, OF_TABLE);
  }

  private static Optional<String> closeTo(String typed, List<String> names) {
    return names.stream().filter(name -> Spelling.isClose(typed, name)).findFirst();
  }

  /** Refuses a value that no table could take. */
  public static void checkValue(String typedKey, String value) {
    PropertyName key = requireNonNull(parse(typedKey));
    switch (key.kind()) {
      case ENGINE -> choice(key, value, MergeEngine.values());
      case FUNCTION, DEFAULT_FUNCTION -> function(key, value);
      case SEQUENCE, GROUP, REMOVE_ON_GROUP -> columns(key, value);
      case DELIMITER -> {}
      default -> flag(key, value);
    }
  }

  /** Makes the properties follow a column to its new name. */
  public static Metadata renameColumn(Metadata metadata, String from, String to) {
    UnaryOperator<List<String>> rename =
        names -> names.stream().map(name -> name.equalsIgnoreCase(from) ? to : name).toList();
    Map<String, String> renamed = new HashMap<>();
    metadata
        .configuration()
        .forEach(
            (name, value) -> {
              PropertyName key = parse(name);
              if (key == null) {
                renamed.put(name, value);
                return;
              }
              PropertyName moved = new PropertyName(key.kind(), rename.apply(key.columns()));
              boolean listsColumns = Set.of(SEQUENCE, GROUP, REMOVE_ON_GROUP).contains(key.kind());
              renamed.put(
                  moved.equals(key) ? name : moved.toString(),
                  listsColumns ? String.join(",", rename.apply(split(value))) : value);
            });
    return metadata.withConfiguration(renamed);
  }

  static @Nullable PropertyName parse(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    Matcher field = FIELD.matcher(key);
    if (OF_TABLE.contains(lower)) {
      return new PropertyName(lower, List.of());
    } else if (OLD_IGNORE_DELETE.matcher(lower).matches()) {
      return new PropertyName(IGNORE_DELETE, List.of());
    } else if (!field.matches() || !OF_COLUMN.contains(field.group(2).toLowerCase(Locale.ROOT))) {
      return null;
    }
    String kind = field.group(2).toLowerCase(Locale.ROOT);
    return new PropertyName(
        kind, kind.equals(GROUP) ? split(field.group(1)) : List.of(unquoted(field.group(1))));
  }

  static <T> T choice(PropertyName key, String value, T[] choices) {
    return Arrays.stream(choices)
        .filter(choice -> choice.toString().equalsIgnoreCase(value.strip()))
        .findFirst()
        .orElseThrow(() -> badValue(key, value, "Use one of " + Arrays.toString(choices)));
  }

  static AggregateFunction function(PropertyName key, String value) {
    return choice(key, value, AggregateFunction.values());
  }

  static boolean flag(PropertyName key, String value) {
    return choice(key, value, new Boolean[] {true, false});
  }

  static List<String> columns(PropertyName key, String value) {
    List<String> names = split(value);
    if (names.contains("")) {
      throw badValue(key, value, "List the names of columns, with commas between them");
    }
    return names;
  }

  private static List<String> split(String list) {
    return Arrays.stream(list.split(",", -1)).map(MergeProperties::unquoted).toList();
  }

  private static String unquoted(String name) {
    return name.strip().replaceAll("^`(.*)`$", "$1");
  }

  private static DeltaException badValue(PropertyName key, String value, String remedy) {
    return new DeltaException("The option '%s' cannot be '%s'. %s.".formatted(key, value, remedy));
  }
}
