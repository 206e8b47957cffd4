package dev.flinkdelta.core.internal.log;

import static dev.flinkdelta.core.internal.types.PrimitiveType.BOOLEAN;
import static dev.flinkdelta.core.internal.types.PrimitiveType.INTEGER;
import static dev.flinkdelta.core.internal.types.PrimitiveType.LONG;
import static dev.flinkdelta.core.internal.types.PrimitiveType.STRING;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.stats.StatsColumns;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The columns of the checkpoints that we write. */
final class CheckpointSchema {
  static final String STATS_PARSED = "stats_parsed";
  static final String PARTITION_VALUES_PARSED = "partitionValues_parsed";
  static final String CHECKPOINT_METADATA = "checkpointMetadata";

  private static final DataType TEXT_MAP = new MapType(STRING, STRING, true);
  private static final DataType TEXT_LIST = new ArrayType(STRING, true);

  private static final StructType FILE =
      StructType.of(
          field("path", STRING),
          field("partitionValues", TEXT_MAP),
          field("size", LONG),
          field("dataChange", BOOLEAN),
          struct(
              "deletionVector",
              field("storageType", STRING),
              field("pathOrInlineDv", STRING),
              field("offset", INTEGER),
              field("sizeInBytes", INTEGER),
              field("cardinality", LONG)),
          field("baseRowId", LONG),
          field("defaultRowCommitVersion", LONG));

  private static final StructType COMMON =
      StructType.of(
          struct(
              "protocol",
              field("minReaderVersion", INTEGER),
              field("minWriterVersion", INTEGER),
              field("readerFeatures", TEXT_LIST),
              field("writerFeatures", TEXT_LIST)),
          struct(
              "metaData",
              field("id", STRING),
              field("name", STRING),
              field("description", STRING),
              struct("format", field("provider", STRING), field("options", TEXT_MAP)),
              field("schemaString", STRING),
              field("partitionColumns", TEXT_LIST),
              field("configuration", TEXT_MAP),
              field("createdTime", LONG)),
          struct("txn", field("appId", STRING), field("version", LONG), field("lastUpdated", LONG)),
          struct(
              "domainMetadata",
              field("domain", STRING),
              field("configuration", STRING),
              field("removed", BOOLEAN)),
          field(
              "remove",
              FILE.add(field("deletionTimestamp", LONG))
                  .add(field("extendedFileMetadata", BOOLEAN))));

  private CheckpointSchema() {}

  /**
   * Tells whether checkpoints get statistics as a struct. By default they do only if the JSON form
   * is turned off: Spark always defaults to the struct, so its users set just that one property.
   */
  static boolean hasParsedStats(Metadata metadata) {
    return TableProperties.STATS_AS_STRUCT.isSet(metadata)
        ? TableProperties.STATS_AS_STRUCT.get(metadata)
        : !TableProperties.STATS_AS_JSON.get(metadata);
  }

  static StructType of(Metadata metadata, boolean v2) {
    StructType add =
        FILE.add(field("modificationTime", LONG))
            .add(field("tags", TEXT_MAP))
            .add(field("clusteringProvider", STRING));
    if (TableProperties.STATS_AS_JSON.get(metadata)) {
      add = add.add(field("stats", STRING));
    }
    if (hasParsedStats(metadata)) {
      add = add.add(field(STATS_PARSED, stats(metadata.dataSchema())));
      add =
          addUnlessEmpty(
              add, PARTITION_VALUES_PARSED, mirror(metadata.partitionSchema(), type -> type));
    }
    StructType schema = COMMON.add(field("add", add));
    return v2
        ? schema
            .add(struct(CHECKPOINT_METADATA, field("version", LONG), field("tags", TEXT_MAP)))
            .add(
                struct(
                    "sidecar",
                    field("path", STRING),
                    field("sizeInBytes", LONG),
                    field("modificationTime", LONG),
                    field("tags", TEXT_MAP)))
        : schema;
  }

  /** Returns the columns of a sidecar, which holds only file actions. */
  static StructType ofSidecar(Metadata metadata) {
    return StructType.of(
        of(metadata, false).fields().stream()
            .filter(column -> Set.of("add", "remove").contains(column.name()))
            .toArray(StructField[]::new));
  }

  private static StructType stats(StructType data) {
    StructType bounds = mirror(data, type -> StatsColumns.hasBounds(type) ? type : null);
    StructType stats = StructType.of(field("numRecords", LONG), field("tightBounds", BOOLEAN));
    stats = addUnlessEmpty(addUnlessEmpty(stats, "minValues", bounds), "maxValues", bounds);
    return addUnlessEmpty(stats, "nullCount", mirror(data, type -> LONG));
  }

  /** Copies a struct under physical names, with each leaf's type mapped or left out. */
  private static StructType mirror(
      StructType struct, Function<DataType, @Nullable DataType> leafType) {
    StructType copy = StructType.of();
    for (StructField field : struct.fields()) {
      DataType type =
          field.type() instanceof StructType nested
              ? mirror(nested, leafType)
              : leafType.apply(field.type());
      copy = type == null ? copy : addUnlessEmpty(copy, field.physicalName(), type);
    }
    return copy;
  }

  private static StructType addUnlessEmpty(StructType struct, String name, DataType type) {
    return type.equals(StructType.of()) ? struct : struct.add(field(name, type));
  }

  private static StructField field(String name, DataType type) {
    return new StructField(name, type, true);
  }

  private static StructField struct(String name, StructField... fields) {
    return field(name, StructType.of(fields));
  }
}
