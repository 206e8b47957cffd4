package dev.flinkdelta.core.internal.types;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.internal.json.Json;
import java.io.Serializable;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * A column or a nested field.
 *
 * @param metadata each key's value as JSON text, so that keys we do not know survive unchanged
 * @param foreignJson what else the log said of the field, as a JSON object that is written back
 * @param inUserType whether the field is part of how a Spark user-defined type is stored
 */
public record StructField(
    String name,
    DataType type,
    boolean nullable,
    Map<String, String> metadata,
    @Nullable String foreignJson,
    boolean inUserType)
    implements Serializable {
  public static final String COMMENT = "comment";
  public static final String PHYSICAL_NAME = "delta.columnMapping.physicalName";
  public static final String FIELD_ID = "delta.columnMapping.id";
  public static final String TYPE_CHANGES = "delta.typeChanges";
  public static final String INVARIANTS = "delta.invariants";
  public static final String GENERATION_EXPRESSION = "delta.generationExpression";
  public static final String IDENTITY_START = "delta.identity.start";
  public static final String CURRENT_DEFAULT = "CURRENT_DEFAULT";

  public StructField {
    metadata =
        metadata.isEmpty() ? Map.of() : Collections.unmodifiableMap(new LinkedHashMap<>(metadata));
  }

  public StructField(String name, DataType type, boolean nullable, Map<String, String> metadata) {
    this(name, type, nullable, metadata, null, false);
  }

  public StructField(String name, DataType type, boolean nullable) {
    this(name, type, nullable, Map.of());
  }

  /** Returns the name in data files, statistics and partition values. */
  public String physicalName() {
    return metadataText(PHYSICAL_NAME).orElse(name);
  }

  /** Returns the Parquet field id, which only column-mapped tables have. */
  public OptionalInt fieldId() {
    String id = metadata.get(FIELD_ID);
    return id == null ? OptionalInt.empty() : OptionalInt.of(Json.parse(id).asInt());
  }

  public Optional<String> comment() {
    return metadataText(COMMENT);
  }

  /** Returns the value of a metadata key that holds a JSON string. */
  public Optional<String> metadataText(String key) {
    return Optional.ofNullable(metadata.get(key)).map(json -> Json.parse(json).textValue());
  }

  public StructField withName(String newName) {
    return new StructField(newName, type, nullable, metadata, foreignJson, inUserType);
  }

  public StructField withType(DataType newType) {
    return new StructField(name, newType, nullable, metadata, foreignJson, inUserType);
  }

  public StructField withNullable(boolean newNullable) {
    return new StructField(name, type, newNullable, metadata, foreignJson, inUserType);
  }

  /** Sets a metadata key to a string, or removes it for null. */
  public StructField withMetadataText(String key, @Nullable String text) {
    return withMetadataJson(key, text == null ? null : Json.write(TextNode.valueOf(text)));
  }

  /** Sets a metadata key to JSON text, or removes it for null. */
  public StructField withMetadataJson(String key, @Nullable String json) {
    Map<String, String> changed = new LinkedHashMap<>(metadata);
    changed.compute(key, (k, old) -> json);
    return new StructField(name, type, nullable, changed, foreignJson, inUserType);
  }

  @Override
  public String toString() {
    return "`" + name + "` " + type + (nullable ? "" : " NOT NULL");
  }
}
