package dev.flinkdelta.core.internal.log;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.parquet.JsonConverters;
import dev.flinkdelta.core.internal.parquet.TextMapConverter;
import java.util.Collections;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Builds the add actions of a checkpoint. Opening a table is mostly this, so the fields that every
 * file has skip the JSON tree that the rest go through.
 */
final class AddConverter extends GroupConverter {
  private final Converter[] fields;
  private final Consumer<AddFile> target;
  private final ObjectNode rest = Json.object();
  private @Nullable String path;
  private Map<String, @Nullable String> partitionValues = Map.of();
  private long size;
  private long modificationTime;
  private @Nullable String stats;

  AddConverter(GroupType add, Consumer<AddFile> target) {
    this.target = target;
    this.fields = add.getFields().stream().map(this::converter).toArray(Converter[]::new);
  }

  private Converter converter(Type field) {
    return switch (field.getName()) {
      case "path" -> text(value -> path = value);
      case "stats" -> text(value -> stats = value);
      case "size" -> number(value -> size = value);
      case "modificationTime" -> number(value -> modificationTime = value);
      case "partitionValues" -> new TextMapConverter(map -> partitionValues = map);
      default -> JsonConverters.of(field, value -> rest.set(field.getName(), value));
    };
  }

  @Override
  public Converter getConverter(int index) {
    return fields[index];
  }

  @Override
  public void start() {
    path = null;
    partitionValues = Collections.emptyMap();
    size = 0;
    modificationTime = 0;
    stats = null;
    rest.removeAll();
  }

  @Override
  public void end() {
    if (path == null) {
      throw new DeltaException("The field 'path' is missing.");
    }
    target.accept(
        new AddFile(
            path,
            partitionValues,
            size,
            modificationTime,
            rest.path("dataChange").asBoolean(true),
            stats != null ? stats : Json.text(rest, CheckpointSchema.STATS_PARSED),
            Json.map(rest.path("tags")),
            ActionJson.vector(rest),
            Json.number(rest, "baseRowId"),
            Json.number(rest, "defaultRowCommitVersion"),
            Json.text(rest, "clusteringProvider")));
  }

  private static Converter text(Consumer<String> target) {
    return new PrimitiveConverter() {
      @Override
      public void addBinary(Binary value) {
        target.accept(value.toStringUsingUTF8());
      }
    };
  }

  private static Converter number(LongConsumer target) {
    return new PrimitiveConverter() {
      @Override
      public void addInt(int value) {
        target.accept(value);
      }

      @Override
      public void addLong(long value) {
        target.accept(value);
      }
    };
  }
}
