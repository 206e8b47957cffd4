package dev.flinkdelta.core.internal.protocol;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.text.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Checks a property that a user typed. What a table already stores is never checked. */
final class TypedProperties {
  static final String ISOLATION_LEVEL = "delta.isolationLevel";

  /** Spark's properties that we do not act on. A key that ends in a dot stands for a family. */
  private static final List<String> LACKING =
      List.of(
          "delta.castIcebergTimeType",
          "delta.coordinatedCommits.",
          "delta.enableIcebergCompatV1",
          "delta.enableIcebergCompatV3",
          "delta.enableIcebergWriterCompatV1",
          "delta.enableMaterializePartitionColumnsFeature",
          "delta.ignoreIcebergBucketPartition",
          "delta.redirectReaderWriter-preview",
          "delta.redirectWriterOnly-preview",
          "delta.universalFormat.",
          "delta.writePartitionColumnsToParquet");

  /** Spark's properties whose work is done in another way here. */
  private static final Map<String, String> SUPERSEDED =
      Map.of(
          "delta.autooptimize",
              "Set 'delta.autoOptimize.optimizeWrite' and 'delta.autoOptimize.autoCompact'.",
          "delta.enablechangedatacapture", "Set 'delta.enableChangeDataFeed'.",
          "delta.enablevariantshredding",
              "Variants are written whole. To let other engines shred them, set 'delta.feature.variantShredding' = 'supported'.",
          "delta.ignoreprotocoldefaults",
              "A session has no default protocol here, so leave it out.");

  private TypedProperties() {}

  /** Returns the value to store, for a key in its usual case. */
  static String check(String key, String value) {
    if (key.startsWith("fs.")) {
      throw new DeltaException(
          "'"
              + key
              + "' may hold a secret, so it is never stored in a table. Set it on the catalog or in a hint.");
    } else if (key.equals(ISOLATION_LEVEL) && !value.equals("Serializable")) {
      throw new DeltaException(
          "Spark refuses tables whose 'delta.isolationLevel' is not 'Serializable'. Use the option 'sink.isolation-level' instead.");
    } else if (key.equals(TableProperties.UNIVERSAL_FORMATS.key())) {
      if (!value.isBlank() && !value.strip().equalsIgnoreCase("iceberg")) {
        throw new DeltaException(
            "The table property '%s' is '%s', but flink-delta writes only 'iceberg'."
                .formatted(key, value));
      }
      return value.strip().toLowerCase(Locale.ROOT);
    } else if (!startsWith(key, "delta.")
        || startsWith(key, TableProperties.ICEBERG_PREFIX)
        || key.startsWith(TableProperties.CONSTRAINT_PREFIX)
        || key.startsWith(TableProperties.FEATURE_PREFIX)) {
      return value;
    }
    TableProperty<?> property =
        TableProperties.all().stream()
            .filter(known -> known.key().equals(key))
            .findFirst()
            .orElseThrow(() -> unknown(key));
    Object parsed = property.parse(value);
    // We also read ' true', 'yes' and '1', on which Spark would fail.
    return parsed instanceof Boolean && !value.matches("(?i)true|false|auto|legacy")
        ? parsed.toString()
        : value.strip();
  }

  private static DeltaException unknown(String key) {
    String instead = SUPERSEDED.get(key.toLowerCase(Locale.ROOT));
    if (instead != null) {
      return new DeltaException(
          "flink-delta does not support the table property '" + key + "'. " + instead);
    }
    if (LACKING.stream()
        .anyMatch(
            name -> name.endsWith(".") ? startsWith(key, name) : key.equalsIgnoreCase(name))) {
      return new DeltaException(
          "'"
              + key
              + "' is a Delta table property that flink-delta does not support. Leave it out.");
    }
    List<String> keys = TableProperties.all().stream().map(TableProperty::key).toList();
    return new DeltaException(
        "Unknown table property '"
            + key
            + "'. "
            + Spelling.suggest(key, keys)
                .orElse("A property of your own must not start with 'delta.'."));
  }

  private static boolean startsWith(String key, String prefix) {
    return key.regionMatches(true, 0, prefix, 0, prefix.length());
  }
}
