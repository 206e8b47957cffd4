package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.stats.BloomFilterColumns;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.NestedIds;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Completes and checks new metadata before any file is written for it. */
public final class MetadataChanges {
  private MetadataChanges() {}

  /**
   * Returns the metadata with the table's id, and with physical names and ids for new fields.
   * Preparing the result again changes nothing.
   *
   * @param previous null for a new table
   */
  public static Metadata prepare(Location table, @Nullable Metadata previous, Metadata wanted) {
    try {
      Metadata implied = IcebergCompat.withImpliedProperties(previous, wanted);
      MetadataRules.check(previous, implied);
      Metadata next = complete(previous, implied);
      return previous == null ? next : BloomFilterColumns.following(previous, next);
    } catch (DeltaException e) {
      throw refusal(previous == null ? "create" : "change", table, e);
    }
  }

  /** Completes metadata that the table had before. */
  public static Metadata restore(Location table, Metadata current, Metadata earlier) {
    try {
      return complete(current, earlier);
    } catch (DeltaException e) {
      throw refusal("restore", table, e);
    }
  }

  /**
   * Returns the definition of a replaced table, with the properties that it cannot give up.
   *
   * @param required the keys of those that the table's catalog adds to the protocol's
   */
  public static Metadata replacement(Metadata current, Metadata definition, Set<String> required) {
    Map<String, String> properties = new HashMap<>(current.configuration());
    properties
        .keySet()
        .retainAll(
            Stream.concat(
                    TableProperties.MANAGED.stream(),
                    Stream.of(
                        TableProperties.COLUMN_MAPPING_MODE, TableProperties.IN_COMMIT_TIMESTAMPS))
                .map(TableProperty::key)
                .toList());
    required.stream()
        .filter(current.configuration()::containsKey)
        .forEach(key -> properties.put(key, current.configuration().get(key)));
    properties.putAll(definition.configuration());
    return IcebergCompat.withColumnMapping(definition.withConfiguration(properties));
  }

  /** Tells whether a field has a name that only a table with column mapping may have. */
  public static boolean needsColumnMapping(StructType schema) {
    return Types.allFields(schema).anyMatch(field -> MetadataRules.needsMapping(field.name()));
  }

  /** Tells whether the files of two versions name a column differently, since mapping went off. */
  public static boolean turnedMappingOff(Metadata earlier, Metadata later) {
    return later.columnMappingMode() == ColumnMappingMode.NONE
        && Types.allFields(earlier.schema())
            .anyMatch(field -> !field.physicalName().equals(field.name()));
  }

  private static DeltaException refusal(String verb, Location table, DeltaException cause) {
    return new DeltaException("Cannot " + verb + " " + table + ": " + cause.getMessage());
  }

  private static Metadata complete(@Nullable Metadata previous, Metadata wanted) {
    Metadata identity = previous == null ? wanted : previous;
    Metadata next =
        new Metadata(
            identity.id(),
            wanted.name(),
            wanted.description(),
            wanted.schema(),
            wanted.partitionSchema().names(),
            wanted.configuration(),
            identity.createdTime(),
            wanted.formatOptions(),
            wanted.clustering(),
            null);
    next = ClusterBy.complete(previous, mapColumns(previous, next));
    if (TableProperties.ROW_TRACKING.get(next)) {
      next = named(next, TableProperties.ROW_ID_COLUMN, "_row-id-col-");
      next = named(next, TableProperties.ROW_COMMIT_VERSION_COLUMN, "_row-commit-version-col-");
    }
    return next;
  }

  private static Metadata mapColumns(@Nullable Metadata previous, Metadata next) {
    ColumnMappingMode mode = next.columnMappingMode();
    ColumnMappingMode before = previous == null ? mode : previous.columnMappingMode();
    if (before != mode && (before != ColumnMappingMode.NONE || mode != ColumnMappingMode.NAME)) {
      throw new DeltaException(
          "'delta.columnMapping.mode' can change only from 'none' to 'name'. To turn it off, run ALTER TABLE ... DROP FEATURE columnMapping.");
    } else if (mode == ColumnMappingMode.NONE) {
      return next;
    }
    long highest =
        Types.allFields(next.schema())
            .flatMap(
                field ->
                    Stream.concat(
                        Stream.of(field.fieldId().orElse(0)),
                        NestedIds.of(field).values().stream()))
            .mapToLong(id -> id)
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
                  .withMetadataText(StructField.PHYSICAL_NAME, physicalName)
                  .withMetadataJson(NestedIds.KEY, null);
            });
    if (IcebergCompat.isEnabled(next)) {
      schema = IcebergCompat.withNestedIds(previous, schema, lastId::incrementAndGet);
    }
    return next.withSchema(schema)
        .withProperty(TableProperties.MAX_COLUMN_ID.key(), lastId.toString());
  }

  private static Metadata named(Metadata metadata, TableProperty<String> column, String prefix) {
    return column.isSet(metadata)
        ? metadata
        : metadata.withProperty(column.key(), prefix + UUID.randomUUID());
  }
}
