package dev.flinkdelta.core.internal.action;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A table's identity, schema and properties.
 *
 * <p>Without column mapping the schema holds no physical names or ids, so {@code
 * StructField.physicalName} is right for every table.
 *
 * @param clustering null unless the table is clustered. The log keeps it in a domain, and a
 *     snapshot adds it here so that it reaches every writer of files. It is neither stored nor
 *     compared.
 * @param schemaText the schema as the log spelled it, or null in metadata that we made or changed.
 *     Spark compares this text between a version's checksum, its commits and its checkpoint, so it
 *     is written back as it came. It is not compared here.
 */
public record Metadata(
    String id,
    @Nullable String name,
    @Nullable String description,
    StructType schema,
    List<String> partitionColumns,
    Map<String, String> configuration,
    @Nullable Long createdTime,
    Map<String, String> formatOptions,
    @Nullable Clustering clustering,
    @Nullable String schemaText)
    implements Action {
  public Metadata {
    partitionColumns = List.copyOf(partitionColumns);
    configuration = Collections.unmodifiableMap(new TreeMap<>(configuration));
    if (ColumnMappingMode.PROPERTY.get(configuration) == ColumnMappingMode.NONE) {
      schema =
          Types.mapFields(
              schema,
              field ->
                  field
                      .withMetadataJson(StructField.PHYSICAL_NAME, null)
                      .withMetadataJson(StructField.FIELD_ID, null));
    }
  }

  public Metadata(
      String id,
      @Nullable String name,
      @Nullable String description,
      StructType schema,
      List<String> partitionColumns,
      Map<String, String> configuration,
      @Nullable Long createdTime,
      Map<String, String> formatOptions) {
    this(
        id,
        name,
        description,
        schema,
        partitionColumns,
        configuration,
        createdTime,
        formatOptions,
        null,
        null);
  }

  /** Describes a table that does not exist yet, under a new id. */
  public static Metadata create(
      StructType schema, List<String> partitionColumns, Map<String, String> configuration) {
    return new Metadata(
        UUID.randomUUID().toString(),
        null,
        null,
        schema,
        partitionColumns,
        configuration,
        System.currentTimeMillis(),
        Map.of());
  }

  public ColumnMappingMode columnMappingMode() {
    return ColumnMappingMode.PROPERTY.get(this);
  }

  public boolean isPartitionColumn(String column) {
    return partitionColumns.stream().anyMatch(column::equalsIgnoreCase);
  }

  /** Returns the partition columns, in their own order. */
  public StructType partitionSchema() {
    return new StructType(
        partitionColumns.stream()
            .map(
                column ->
                    schema
                        .find(column)
                        .orElseThrow(
                            () ->
                                new DeltaException(
                                    "The partition column `"
                                        + column
                                        + "` is not among the columns "
                                        + schema.names()
                                        + ".")))
            .toList());
  }

  /** Returns the columns that data files hold. */
  public StructType dataSchema() {
    return new StructType(
        schema.fields().stream().filter(f -> !isPartitionColumn(f.name())).toList());
  }

  public Metadata withSchema(StructType newSchema) {
    return withSchema(newSchema, partitionColumns);
  }

  public Metadata withSchema(StructType newSchema, List<String> newPartitionColumns) {
    return new Metadata(
        id,
        name,
        description,
        newSchema,
        newPartitionColumns,
        configuration,
        createdTime,
        formatOptions,
        clustering,
        null);
  }

  public Metadata withConfiguration(Map<String, String> newConfiguration) {
    return new Metadata(
        id,
        name,
        description,
        schema,
        partitionColumns,
        newConfiguration,
        createdTime,
        formatOptions,
        clustering,
        null);
  }

  /** Sets a table property, or removes it for null. */
  public Metadata withProperty(String key, @Nullable String value) {
    Map<String, String> changed = new HashMap<>(configuration);
    changed.compute(key, (k, old) -> value);
    return withConfiguration(changed);
  }

  public Metadata withDescription(@Nullable String newDescription) {
    return new Metadata(
        id,
        name,
        newDescription,
        schema,
        partitionColumns,
        configuration,
        createdTime,
        formatOptions,
        clustering,
        null);
  }

  public Metadata withClustering(Clustering newClustering) {
    return new Metadata(
        id,
        name,
        description,
        schema,
        partitionColumns,
        configuration,
        createdTime,
        formatOptions,
        newClustering,
        schemaText);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other || (other instanceof Metadata that && stored().equals(that.stored()));
  }

  @Override
  public int hashCode() {
    return stored().hashCode();
  }

  private List<@Nullable Object> stored() {
    return Arrays.asList(
        id, name, description, schema, partitionColumns, configuration, createdTime, formatOptions);
  }
}
