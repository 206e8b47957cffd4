package dev.flinkdelta.core.internal.schema;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.NestedIds;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The rules of {@code icebergCompatV2}, which keep a table's files readable for Iceberg. */
public final class IcebergCompat {
  /** The remedy for files that were written before the rules applied. */
  public static final String UPGRADE =
      "Run REORG TABLE ... APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = 2))";

  /** The folder of Iceberg's metadata, inside the table's. */
  public static final String METADATA_FOLDER = "metadata";

  private static final String TAG = "ICEBERG_COMPAT_VERSION";
  private static final String VERSION = "2";
  private static final String PROPERTY = "'" + TableProperties.ICEBERG_COMPAT.key() + "'";

  private IcebergCompat() {}

  public static boolean isEnabled(Metadata metadata) {
    return TableProperties.ICEBERG_COMPAT.get(metadata);
  }

  /** Tells whether the table wants Iceberg's metadata beside its log, which is called UniForm. */
  public static boolean asksForMetadata(Metadata metadata) {
    return formats(metadata).contains("iceberg");
  }

  /** Marks a file that was written by the rules. */
  public static AddFile tag(AddFile file) {
    Map<String, String> tags = new HashMap<>(file.tags());
    tags.put(TAG, VERSION);
    return file.withTags(tags);
  }

  public static boolean isTagged(AddFile file) {
    return VERSION.equals(file.tags().get(TAG));
  }

  /** Returns why a file cannot join a table that follows the rules. */
  public static Optional<String> fault(AddFile file) {
    if (file.deletionVector() != null) {
      return Optional.of(file.path() + " has a deletion vector");
    }
    return file.numRecords().isEmpty()
        ? Optional.of(file.path() + " has no row count")
        : Optional.empty();
  }

  /** Tells whether Iceberg could misread a file from before the rules, for lack of nested ids. */
  public static boolean needsTaggedFiles(Metadata metadata) {
    return Types.allTypes(metadata.schema())
        .anyMatch(type -> type instanceof ArrayType || type instanceof MapType);
  }

  /** Turns column mapping on for a new definition that needs it and does not mention it. */
  static Metadata withColumnMapping(Metadata definition) {
    return isEnabled(definition) && !TableProperties.COLUMN_MAPPING_MODE.isSet(definition)
        ? definition.withProperty(TableProperties.COLUMN_MAPPING_MODE.key(), "name")
        : definition;
  }

  /** Applies what Spark implies: mapping for a new table, and no UniForm once the rules end. */
  static Metadata withImpliedProperties(@Nullable Metadata previous, Metadata next) {
    if (previous == null) {
      return withColumnMapping(next);
    } else if (!isEnabled(previous) || isEnabled(next) || !asksForMetadata(next)) {
      return next;
    }
    List<String> others = formats(next).stream().filter(name -> !name.equals("iceberg")).toList();
    return next.withProperty(
        TableProperties.UNIVERSAL_FORMATS.key(),
        others.isEmpty() ? null : String.join(",", others));
  }

  /** Gives ids to new lists and maps. Those of a column that the table has never change. */
  static StructType withNestedIds(
      @Nullable Metadata previous, StructType schema, LongSupplier nextId) {
    Map<String, StructField> stored = new HashMap<>();
    if (previous != null) {
      Types.allFields(previous.schema())
          .forEach(field -> stored.put(field.fieldId() + field.physicalName(), field));
    }
    return Types.mapFields(
        schema,
        field -> {
          StructField before = stored.get(field.fieldId() + field.physicalName());
          String ids =
              before == null || field.metadata().containsKey(NestedIds.KEY)
                  ? null
                  : before.metadata().get(NestedIds.KEY);
          return NestedIds.assign(
              ids == null ? field : field.withMetadataJson(NestedIds.KEY, ids), nextId);
        });
  }

  static void addFaults(Metadata metadata, List<String> faults) {
    if (!isEnabled(metadata)) {
      if (asksForMetadata(metadata)) {
        faults.add(
            "Iceberg's metadata needs files that Iceberg can read. Set "
                + PROPERTY
                + " = 'true' too.");
      }
      return;
    }
    if (metadata.columnMappingMode() == ColumnMappingMode.NONE) {
      faults.add(PROPERTY + " needs column mapping. Set 'delta.columnMapping.mode' = 'name' too.");
    }
    if (TableProperties.DELETION_VECTORS.get(metadata)) {
      faults.add(
          PROPERTY
              + " rules out deletion vectors, and so a primary key. Do without those, or without Iceberg compatibility.");
    }
    for (StructField column : metadata.schema().fields()) {
      Types.allTypes(column.type())
          .filter(type -> type == PrimitiveType.VARIANT || type == PrimitiveType.VOID)
          .forEach(
              type ->
                  faults.add(
                      "`%s` holds %s, which %s does not allow. Use another type, such as STRING."
                          .formatted(column.name(), type, PROPERTY)));
    }
    Types.allFields(metadata.schema()).forEach(field -> checkTypeChanges(field, faults));
  }

  /** Refuses a change of partitioning, which Iceberg's metadata could not follow. */
  static void checkPartitioning(Metadata previous, Metadata next) {
    if (isEnabled(next)
        && !previous.partitionColumns().isEmpty()
        && !previous.partitionColumns().equals(next.partitionSchema().names())
        && !physicalPartitions(previous).equals(physicalPartitions(next))) {
      throw new DeltaException(
          "with %s it must stay partitioned by %s. Keep those columns, or create another table."
              .formatted(PROPERTY, previous.partitionColumns()));
    }
  }

  private static List<String> physicalPartitions(Metadata metadata) {
    return metadata.partitionSchema().fields().stream().map(StructField::physicalName).toList();
  }

  private static void checkTypeChanges(StructField field, List<String> faults) {
    for (JsonNode change :
        Json.parse(field.metadata().getOrDefault(StructField.TYPE_CHANGES, "[]"))) {
      DataType from = SchemaJson.parseType(change.path("fromType"));
      DataType to = SchemaJson.parseType(change.path("toType"));
      if (TypeWidening.isWidening(from, to) && !icebergWidens(from, to)) {
        faults.add(
            "Iceberg cannot follow the change of `%s` from %s to %s, so %s does not allow it. Put the values in a new column instead."
                .formatted(field.name(), from, to, PROPERTY));
      }
    }
  }

  private static boolean icebergWidens(DataType from, DataType to) {
    if (to instanceof DecimalType wide) {
      return from instanceof DecimalType narrow && narrow.scale() == wide.scale();
    }
    return to == PrimitiveType.DOUBLE
        ? from == PrimitiveType.FLOAT
        : to != PrimitiveType.TIMESTAMP_NTZ;
  }

  private static List<String> formats(Metadata metadata) {
    return List.of(TableProperties.UNIVERSAL_FORMATS.get(metadata).split(",", -1));
  }
}
