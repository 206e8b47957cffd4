package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.stats.BloomFilterColumns;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What an edit of a table's metadata must not do. Only what the edit brings is judged: another
 * engine may have stored things that we would not.
 */
final class MetadataRules {
  private static final String NEEDS_MAPPING = " ,;{}()\n\t=";
  private static final Set<String> CHANGE_COLUMNS =
      Set.of(ChangeFile.CHANGE_TYPE, ChangeFile.COMMIT_VERSION, ChangeFile.COMMIT_TIMESTAMP);
  private static final List<TableProperty<String>> HIDDEN_COLUMNS =
      List.of(TableProperties.ROW_ID_COLUMN, TableProperties.ROW_COMMIT_VERSION_COLUMN);

  private MetadataRules() {}

  /** Refuses the first fault that the table did not have before. A new table has no previous. */
  static void check(@Nullable Metadata previous, Metadata next) {
    List<String> faults = faults(next);
    if (previous != null && !faults.isEmpty()) {
      faults.removeAll(faults(previous));
    }
    faults.addAll(BloomFilterColumns.faults(previous, next));
    if (!faults.isEmpty()) {
      throw new DeltaException(faults.get(0));
    }
    checkManaged(previous == null ? Map.of() : previous.configuration(), next);
    if (previous != null) {
      IcebergCompat.checkPartitioning(previous, next);
    }
    boolean wasClustered = previous != null && previous.clustering() != null;
    boolean wasBoth = previous != null && wasClustered && !previous.partitionColumns().isEmpty();
    boolean asksForClustering =
        next.configuration().keySet().stream()
            .anyMatch(
                (TableProperties.FEATURE_PREFIX + TableFeature.CLUSTERING.logName())
                    ::equalsIgnoreCase);
    if ((wasClustered || asksForClustering) && !wasBoth && !next.partitionColumns().isEmpty()) {
      throw new DeltaException(
          "a clustered table cannot be partitioned. Leave out PARTITIONED BY, or create another table.");
    }
  }

  private static void checkManaged(Map<String, String> before, Metadata next) {
    for (TableProperty<?> property : TableProperties.MANAGED) {
      // A definition that is copied from Spark holds some managed properties, so two kinds may
      // differ: the highest column id, which is raised to fit, and a hidden column's first name.
      boolean free =
          property.equals(TableProperties.MAX_COLUMN_ID)
              || (HIDDEN_COLUMNS.contains(property) && !before.containsKey(property.key()));
      if (!free && !property.text(before).equalsIgnoreCase(property.text(next.configuration()))) {
        throw new DeltaException(
            "'"
                + property.key()
                + "' is managed by the Delta protocol, and cannot be set or reset. Leave it out.");
      }
    }
  }

  private static List<String> faults(Metadata metadata) {
    List<String> faults = new ArrayList<>();
    boolean mapped = metadata.columnMappingMode() != ColumnMappingMode.NONE;
    Types.allTypes(metadata.schema())
        .filter(StructType.class::isInstance)
        .forEach(struct -> checkFields((StructType) struct, mapped, faults));
    checkReservedNames(metadata, faults);
    faults.addAll(ManifestRules.faults(metadata));
    checkPartitioning(metadata, faults);
    IcebergCompat.addFaults(metadata, faults);
    return faults;
  }

  private static void checkFields(StructType struct, boolean mapped, List<String> faults) {
    if (struct.size() == 0) {
      faults.add("a table, and every ROW in it, needs at least one column.");
    }
    Set<String> seen = new HashSet<>();
    for (StructField field : struct.fields()) {
      String name = field.name();
      if (!seen.add(name.toLowerCase(Locale.ROOT))) {
        faults.add("the name `" + name + "` is used twice; Delta ignores case. Rename one.");
      } else if (!mapped && needsMapping(name)) {
        faults.add(
            "the name `"
                + name
                + "` has a space or one of ,;{}()= in it. Rename it, or set 'delta.columnMapping.mode' = 'name'.");
      } else if (SchemaJson.altersUserType(field)) {
        faults.add(
            "`"
                + name
                + "` has a user-defined type, whose class decides how it is stored. Add another column instead.");
      }
    }
  }

  private static void checkReservedNames(Metadata metadata, List<String> faults) {
    Set<String> taken = new HashSet<>();
    for (String name : metadata.schema().names()) {
      taken.add(name.toLowerCase(Locale.ROOT));
      if (TableProperties.CHANGE_DATA_FEED.get(metadata)
          && CHANGE_COLUMNS.contains(name.toLowerCase(Locale.ROOT))) {
        faults.add("the change data feed needs the name `" + name + "`. Rename that column.");
      }
    }
    for (TableProperty<String> column : HIDDEN_COLUMNS) {
      String name = column.get(metadata);
      if (column.isSet(metadata) && (name.isEmpty() || !taken.add(name.toLowerCase(Locale.ROOT)))) {
        faults.add(
            "'" + column.key() + "' needs a name that no other column has, not `" + name + "`.");
      }
    }
  }

  private static void checkPartitioning(Metadata metadata, List<String> faults) {
    StructType partitions = metadata.partitionSchema();
    if (new HashSet<>(partitions.names()).size() < partitions.size()) {
      faults.add("the partition columns " + partitions.names() + " name one twice.");
    } else if (metadata.dataSchema().size() == 0) {
      faults.add("every column is a partition column. Leave at least one for the data files.");
    }
    for (StructField column : partitions.fields()) {
      if (!Types.isScalar(column.type())) {
        faults.add(
            "the partition column "
                + column
                + " does not hold single values. Partition by another.");
      }
    }
  }

  static boolean needsMapping(String name) {
    return name.chars().anyMatch(c -> NEEDS_MAPPING.indexOf(c) >= 0);
  }
}
