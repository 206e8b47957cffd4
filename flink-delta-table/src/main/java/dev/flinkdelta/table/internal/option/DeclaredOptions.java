package dev.flinkdelta.table.internal.option;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.ForeignOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.table.internal.definition.ColumnClause;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.jspecify.annotations.Nullable;

/**
 * A WITH clause, checked and sorted by kind.
 *
 * @param path the table's location, if one is given
 * @param options the connector's other options, under their usual keys
 */
public record DeclaredOptions(
    @Nullable Location path,
    Map<String, String> options,
    Map<String, String> properties,
    Map<String, String> fsOptions) {
  /** The value of the option {@code connector}. */
  public static final String CONNECTOR = "delta";

  /**
   * Where a catalog keeps one of its own tables. It is not {@code table-path}, or CREATE TABLE LIKE
   * would make a second name for the same rows in place of a new table.
   */
  public static final String MANAGED_PATH = "managed-path";

  /** Takes only our options, {@code fs.*} and {@code delta.*}. */
  public static DeclaredOptions strict(Map<String, String> typed) {
    Map<String, String> known = new HashMap<>(typed);
    known.remove(MANAGED_PATH);
    if (known.keySet().stream().anyMatch("location"::equalsIgnoreCase)) {
      throw new DeltaException("Unknown option 'location'. Did you mean 'table-path'?");
    }
    if (known.keySet().stream().anyMatch(UnityDeclaration::isUnityKey)) {
      throw new DeltaException(
          "A Delta catalog does not store 'unitycatalog.*' options. Declare the table as TEMPORARY, or create a catalog with 'catalog-type' = 'unity'.");
    }
    Map<String, String> properties = new TreeMap<>(known);
    properties.keySet().removeIf(key -> !ColumnClause.isKey(key));
    known.keySet().removeAll(properties.keySet());
    ValidatedOptions validated = ValidatedOptions.of(known);
    properties.putAll(validated.tableProperties());
    Map<String, String> options = new TreeMap<>(validated.config().toMap());
    String path = options.remove(DeltaOptions.TABLE_PATH.key());
    return new DeclaredOptions(
        path == null ? null : Location.parse(path), options, properties, validated.fsOptions());
  }

  /** Also takes the user's own properties, unless one looks like a slip in one of our names. */
  public static DeclaredOptions withOwnProperties(Map<String, String> typed) {
    Map<String, String> ours = new HashMap<>();
    Map<String, String> properties = new TreeMap<>();
    typed.forEach((key, value) -> (isMeantForUs(key) ? ours : properties).put(key, value));
    DeclaredOptions declared = strict(ours);
    properties.putAll(declared.properties);
    return new DeclaredOptions(
        declared.path, declared.options, TableProperties.validate(properties), declared.fsOptions);
  }

  /** Reads the WITH clause of a table that is being created or replaced in a Delta catalog. */
  public static DeclaredOptions of(ResolvedCatalogTable table) {
    DeclaredOptions declared = withOwnProperties(table.getOptions());
    ForeignOptions.check(
        declared.properties,
        new ForeignOptions.Declared(
            table
                .getResolvedSchema()
                .getPrimaryKey()
                .map(UniqueConstraint::getColumns)
                .orElse(List.of()),
            table.getPartitionKeys(),
            declared.options.get(DeltaOptions.SINK_ORDERING_COLUMN.key())));
    return declared;
  }

  /** Tells whether an entry would be accepted in the WITH clause of any table. */
  public static boolean isAcceptable(String key, String value) {
    try {
      withOwnProperties(Map.of(key, value));
      return ForeignOptions.advice(key).isEmpty();
    } catch (DeltaException refused) {
      return false;
    }
  }

  public static boolean isOption(String key) {
    return key.equals("connector")
        || key.equals(MANAGED_PATH)
        || key.startsWith("fs.")
        || ValidatedOptions.find(key).isPresent();
  }

  /** Finds the location without checking the other options. */
  public static Optional<String> pathIn(Map<String, String> typed) {
    return typed.entrySet().stream()
        .filter(e -> DeltaOptions.TABLE_PATH.equals(ValidatedOptions.find(e.getKey()).orElse(null)))
        .map(Map.Entry::getValue)
        .findFirst()
        .or(() -> Optional.ofNullable(typed.get(MANAGED_PATH)));
  }

  private static boolean isMeantForUs(String key) {
    String lower = key.toLowerCase(Locale.ROOT);
    // A table whose 'location' became a property would quietly live in the warehouse.
    return isOption(key)
        || MergeProperties.isKey(key)
        || MergeProperties.meantBy(key).isPresent()
        || lower.equals("location")
        || UnityDeclaration.isUnityKey(key)
        || Stream.of("delta.", "sink.", "scan.", "lookup.").anyMatch(lower::startsWith)
        || DeltaOptions.all().keySet().stream()
            .map(ConfigOption::key)
            .anyMatch(option -> Spelling.isClose(key, option));
  }

  @Override
  public String toString() {
    return path + " " + options + " " + properties;
  }

  /** Returns the table that a declaration's options point to. */
  public static TableRef locate(Map<String, String> options) {
    Optional<UnityDeclaration> unity = UnityDeclaration.in(options);
    if (unity.isPresent()) {
      return unity.get().locate();
    }
    String path =
        pathIn(options)
            .orElseThrow(
                () -> {
                  // A mistyped key is the likelier cause, and has the better message.
                  strict(options);
                  return new DeltaException(
                      "The option 'table-path' is missing. Set it to the table's folder.");
                });
    return TableRef.of(path, options);
  }
}
