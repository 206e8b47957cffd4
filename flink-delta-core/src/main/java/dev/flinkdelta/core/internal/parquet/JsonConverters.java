package dev.flinkdelta.core.internal.parquet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.stats.StatsJson;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.Consumer;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Builds JSON from Parquet records. Dates and times come out as statistics spell them. */
public final class JsonConverters {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private JsonConverters() {}

  /** Returns a converter that hands each value of a field to a target. */
  public static Converter of(Type type, Consumer<JsonNode> target) {
    LogicalTypeAnnotation logical = type.getLogicalTypeAnnotation();
    if (type.isPrimitive()) {
      return new Leaf(type, target);
    }
    boolean map =
        logical instanceof MapLogicalTypeAnnotation || logical instanceof MapKeyValueTypeAnnotation;
    return map || logical instanceof ListLogicalTypeAnnotation
        ? new Repeated(type.asGroupType().getType(0), map, target)
        : new Struct(type.asGroupType(), target);
  }

  private static final class Struct extends GroupConverter {
    private final Converter[] children;
    private final Consumer<JsonNode> target;
    private ObjectNode current = NODES.objectNode();

    Struct(GroupType type, Consumer<JsonNode> target) {
      this.target = target;
      children =
          type.getFields().stream()
              .map(field -> of(field, value -> current.set(field.getName(), value)))
              .toArray(Converter[]::new);
    }

    @Override
    public Converter getConverter(int index) {
      return children[index];
    }

    @Override
    public void start() {
      current = NODES.objectNode();
    }

    @Override
    public void end() {
      target.accept(current);
    }
  }

  private static final class Repeated extends GroupConverter {
    private final boolean map;
    private final Converter entry;
    private final Consumer<JsonNode> target;
    private JsonNode current = NODES.nullNode();

    Repeated(Type repeated, boolean map, Consumer<JsonNode> target) {
      this.map = map;
      this.target = target;
      if (repeated instanceof GroupType group) {
        entry =
            new Struct(
                group,
                fields ->
                    add(
                        fields.get(group.getFieldName(0)),
                        map ? fields.get(group.getFieldName(1)) : null));
      } else {
        entry = new Leaf(repeated, element -> add(element, null));
      }
    }

    private void add(JsonNode keyOrElement, @Nullable JsonNode value) {
      if (current instanceof ObjectNode object) {
        object.set(keyOrElement.asText(), value);
      } else {
        ((ArrayNode) current).add(keyOrElement);
      }
    }

    @Override
    public Converter getConverter(int index) {
      return entry;
    }

    @Override
    public void start() {
      current = map ? NODES.objectNode() : NODES.arrayNode();
    }

    @Override
    public void end() {
      target.accept(current);
    }
  }

  private static final class Leaf extends PrimitiveConverter {
    private final @Nullable LogicalTypeAnnotation logical;
    private final boolean int96;
    private final Consumer<JsonNode> target;

    Leaf(Type type, Consumer<JsonNode> target) {
      this.logical = type.getLogicalTypeAnnotation();
      this.int96 = type.asPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96;
      this.target = target;
    }

    @Override
    public void addBoolean(boolean value) {
      target.accept(NODES.booleanNode(value));
    }

    @Override
    public void addInt(int value) {
      addLong(value);
    }

    @Override
    public void addLong(long value) {
      if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
        target.accept(NODES.numberNode(BigDecimal.valueOf(value, decimal.getScale())));
      } else if (logical instanceof DateLogicalTypeAnnotation) {
        bound(PrimitiveType.DATE, (int) value);
      } else if (logical instanceof TimestampLogicalTypeAnnotation time) {
        long micros =
            switch (time.getUnit()) {
              case MILLIS -> value * 1000;
              case MICROS -> value;
              case NANOS -> Math.floorDiv(value, 1000);
            };
        bound(
            time.isAdjustedToUTC() ? PrimitiveType.TIMESTAMP : PrimitiveType.TIMESTAMP_NTZ, micros);
      } else {
        target.accept(NODES.numberNode(value));
      }
    }

    @Override
    public void addFloat(float value) {
      addDouble(value);
    }

    @Override
    public void addDouble(double value) {
      bound(PrimitiveType.DOUBLE, value);
    }

    @Override
    public void addBinary(Binary value) {
      if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
        target.accept(
            NODES.numberNode(new BigDecimal(new BigInteger(value.getBytes()), decimal.getScale())));
      } else if (int96) {
        bound(PrimitiveType.TIMESTAMP, Timestamps.microsOfInt96(value.toByteBuffer()));
      } else {
        target.accept(NODES.textNode(value.toStringUsingUTF8()));
      }
    }

    private void bound(DataType type, Object value) {
      JsonNode node = StatsJson.bound(type, value);
      if (node != null) {
        target.accept(node);
      }
    }
  }
}
