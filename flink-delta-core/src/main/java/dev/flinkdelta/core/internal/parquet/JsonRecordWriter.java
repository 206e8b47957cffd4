package dev.flinkdelta.core.internal.parquet;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.core.internal.types.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.conf.ParquetConfiguration;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.jspecify.annotations.Nullable;

/** Writes JSON objects as the rows of a Parquet file. What the schema lacks is left out. */
public final class JsonRecordWriter extends WriteSupport<JsonNode> {
  /** Bounds what a reader of the first rows, or of one row group, must load. */
  private static final int ROW_GROUP_ROWS = 20_000;

  private final StructType schema;
  private @Nullable RecordConsumer consumer;

  private JsonRecordWriter(StructType schema) {
    this.schema = schema;
  }

  /** Opens a writer on a stream, which stays open when the writer is closed. */
  public static ParquetWriter<JsonNode> open(OutputStream out, StructType schema)
      throws IOException {
    return new Builder(out, schema)
        .withConf(new PlainParquetConfiguration())
        .withCompressionCodec(CompressionCodecName.SNAPPY)
        .withRowGroupRowCountLimit(ROW_GROUP_ROWS)
        .withStatisticsTruncateLength(64)
        .withSizeStatisticsEnabled(false)
        .build();
  }

  @Override
  @SuppressWarnings("deprecation") // Abstract in the base class.
  public WriteContext init(Configuration configuration) {
    return init(new PlainParquetConfiguration());
  }

  @Override
  public WriteContext init(ParquetConfiguration configuration) {
    return new WriteContext(ParquetSchemas.of(schema), Map.of());
  }

  @Override
  public void prepareForWrite(RecordConsumer target) {
    consumer = target;
  }

  @Override
  public void write(JsonNode row) {
    RecordConsumer out = requireNonNull(consumer);
    out.startMessage();
    fields(out, schema, row);
    out.endMessage();
  }

  private static void fields(RecordConsumer out, StructType struct, JsonNode node) {
    for (int i = 0; i < struct.size(); i++) {
      StructField field = struct.field(i);
      field(out, field.name(), i, field.type(), node.path(field.name()));
    }
  }

  private static void field(
      RecordConsumer out, String name, int index, DataType type, JsonNode node) {
    if (node.isMissingNode() || node.isNull()) {
      return;
    }
    boolean scalar = Types.isScalar(type);
    Object value = scalar ? scalar(type, node) : node;
    if (value == null) {
      return;
    }
    out.startField(name, index);
    if (scalar) {
      primitive(out, type, value);
    } else {
      out.startGroup();
      if (type instanceof StructType struct) {
        fields(out, struct, node);
      } else if (!node.isEmpty()) {
        entries(out, type, node);
      }
      out.endGroup();
    }
    out.endField(name, index);
  }

  private static void entries(RecordConsumer out, DataType type, JsonNode node) {
    String name = type instanceof MapType ? "key_value" : "list";
    out.startField(name, 0);
    if (type instanceof MapType map) {
      node.forEachEntry(
          (key, value) -> {
            out.startGroup();
            field(out, "key", 0, map.keyType(), TextNode.valueOf(key));
            field(out, "value", 1, map.valueType(), value);
            out.endGroup();
          });
    } else {
      for (JsonNode element : node) {
        out.startGroup();
        field(out, "element", 0, ((ArrayType) type).elementType(), element);
        out.endGroup();
      }
    }
    out.endField(name, 0);
  }

  private static @Nullable Object scalar(DataType type, JsonNode node) {
    try {
      return node.isValueNode() ? Values.parse(type, node.asText(), ZoneId.systemDefault()) : null;
    } catch (IllegalArgumentException e) {
      // Only another writer's statistics can be unreadable, and those are optional.
      return null;
    }
  }

  private static void primitive(RecordConsumer out, DataType type, Object value) {
    if (value instanceof String text) {
      out.addBinary(Binary.fromString(text));
    } else if (value instanceof Long number) {
      out.addLong(number);
    } else if (value instanceof Integer number) {
      out.addInteger(number);
    } else if (value instanceof Boolean flag) {
      out.addBoolean(flag);
    } else if (value instanceof Double number) {
      out.addDouble(number);
    } else if (value instanceof Float number) {
      out.addFloat(number);
    } else if (value instanceof BigDecimal number) {
      ParquetSchemas.addDecimal(out, (DecimalType) type, number.unscaledValue());
    } else {
      out.addBinary(Binary.fromConstantByteArray((byte[]) value));
    }
  }

  private static final class Builder extends ParquetWriter.Builder<JsonNode, Builder> {
    private final StructType schema;

    Builder(OutputStream out, StructType schema) {
      super(ParquetFiles.output(out));
      this.schema = schema;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // Abstract in the base class.
    protected WriteSupport<JsonNode> getWriteSupport(Configuration configuration) {
      return new JsonRecordWriter(schema);
    }

    @Override
    protected WriteSupport<JsonNode> getWriteSupport(ParquetConfiguration configuration) {
      return new JsonRecordWriter(schema);
    }
  }
}
