package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.ColumnMappingMode;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Completes and checks new metadata before any file is written for it. */
public final class MetadataChanges {
  private static final String NEEDS_MAPPING = " ,;{}()\n\t=";
  private static final Set<String> CHANGE_COLUMNS =
      Set.of(ChangeFile.CHANGE_TYPE, ChangeFile.COMMIT_VERSION, ChangeFile.COMMIT_TIMESTAMP);

  private MetadataChanges() {}

  /**
   * Returns the metadata with the table's id, and with physical names and ids for new fields.
   * Preparing the result again changes nothing.
   *
   * @param previous null for a new table
   */
  public static Metadata prepare(Location table, @Nullable Metadata previous, Metadata wanted) {
    try {
      Metadata next =
          previous == null
              ? wanted
              : new Metadata(
                  previous.id(),
                  wanted.name(),
                  wanted.description(),
                  wanted.schema(),
                  wanted.partitionColumns(),
                  wanted.configuration(),
                  previous.createdTime(),
                  wanted.formatOptions());
      checkNames(next);
      next = next.withSchema(next.schema(), next.partitionSchema().names());
      checkPartitioning(next);
      return nameRowIdColumns(previous, mapColumns(previous, next));
    } catch (DeltaException e) {
      throw new DeltaException(
          "Cannot " + (previous == null ? "create " : "change ") + table + ": " + e.getMessage());
    }
  }

  /** Returns the definition of a replaced table, with the properties that it cannot give up. */
  public static Metadata replacement(Metadata current, Metadata definition) {
    Map<String, String> properties = new HashMap<>(current.configuration());
    properties
        .keySet()
        .removeIf(
            key -> !key.startsWith("delta.columnMapping.") && !key.contains("nCommitTimestamp"));
    properties.putAll(definition.configuration());
    return definition.withConfiguration(properties);
  }

  private static void checkNames(Metadata metadata) {
    boolean mapped = metadata.columnMappingMode() != ColumnMappingMode.NONE;
    Types.allTypes(metadata.schema())
        .filter(StructType.class::isInstance)
        .map(StructType.class::cast)
        .forEach(
            struct -> {
              if (struct.size() == 0) {
                throw new DeltaException(
                    "a table, and every ROW in it, needs at least one column.");
              }
              Set<String> seen = new HashSet<>();
              for (String name : struct.names()) {
                if (!seen.add(name.toLowerCase(Locale.ROOT))) {
                  throw new DeltaException(
                      "the name `" + name + "` is used twice; Delta ignores case. Rename one.");
                } else if (!mapped && name.chars().anyMatch(c -> NEEDS_MAPPING.indexOf(c) >= 0)) {
                  throw new DeltaException(
                      "the name `"
                          + name
                          + "` has a space or one of ,;{}()= in it. Rename it, or set 'delta.columnMapping.mode' = 'name'.");
                }
              }
            });
    for (String name : metadata.schema().names()) {
      if (TableProperties.CHANGE_DATA_FEED.get(metadata)
          && CHANGE_COLUMNS.contains(name.toLowerCase(Locale.ROOT))) {
        throw new DeltaException(
            "the change data feed needs the name `" + name + "`. Rename that column.");
      }
    }
  }

  private static void checkPartitioning(Metadata metadata) {
    if (new HashSet<>(metadata.partitionColumns()).size() < metadata.partitionColumns().size()) {
      throw new DeltaException(
          "the partition columns " + metadata.partitionColumns() + " name one twice.");
    } else if (metadata.dataSchema().size() == 0) {
      throw new DeltaException(
          "every column is a partition column. Leave at least one for the data files.");
    }
    for (StructField column : metadata.partitionSchema().fields()) {
      if (!Types.isScalar(column.type())) {
        throw new DeltaException(
            "the partition column "
                + column
                + " does not hold single values. Partition by another.");
      }
    }
  }

  private static Metadata mapColumns(@Nullable Metadata previous, Metadata next) {
    ColumnMappingMode mode = next.columnMappingMode();
    ColumnMappingMode before = previous == null ? mode : previous.columnMappingMode();
    if (before != mode && (before != ColumnMappingMode.NONE || mode != ColumnMappingMode.NAME)) {
      throw new DeltaException(
          "'delta.columnMapping.mode' can change only from 'none' to 'name'. Copy the rows to a new table instead.");
    } else if (mode == ColumnMappingMode.NONE) {
      return next;
    }
    long highest =
        Types.allFields(next.schema())
            .mapToLong(field -> field.fieldId().orElse(0))
            .max()
            .orElse(0);
    highest = Math.max(highest, TableProperties.MAX_COLUMN_ID.get(next));
    AtomicLong lastId =
        new AtomicLong(
            Math.max(highest, previous == null ? 0 : TableProperties.MAX_COLUMN_ID.get(previous)));
    StructType schema =
        Types.mapFields(
            next.schema(),
            field -> {
              if (field.fieldId().isPresent()) {
                return field;
              }
              // Files from before the switch hold the columns under their own names.
              String physicalName = before == mode ? "col-" + UUID.randomUUID() : field.name();
              return field
                  .withMetadataJson(StructField.FIELD_ID, String.valueOf(lastId.incrementAndGet()))
                  .withMetadataText(StructField.PHYSICAL_NAME, physicalName);
            });
    return next.withSchema(schema)
        .withProperty(TableProperties.MAX_COLUMN_ID.key(), lastId.toString());
  }

  private static Metadata nameRowIdColumns(@Nullable Metadata previous, Metadata next) {
    if (!TableProperties.ROW_TRACKING.get(next)) {
      return next;
    } else if (previous != null && !TableProperties.ROW_TRACKING.get(previous)) {
      throw new DeltaException(
          "'delta.enableRowTracking' can be turned on only when a table is created, or by Spark, which gives the old rows their ids.");
    } else if (TableProperties.ROW_ID_COLUMN.isSet(next)) {
      return next;
    }
    return next.withProperty(
            TableProperties.ROW_ID_COLUMN.key(), "_row-id-col-" + UUID.randomUUID())
        .withProperty(
            TableProperties.ROW_COMMIT_VERSION_COLUMN.key(),
            "_row-commit-version-col-" + UUID.randomUUID());
  }
}
