package dev.flinkdelta.sink.internal.evolve;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One JSON object a record. */
public record JsonFormat() implements RecordFormat<String, JsonNode> {
  // A repeated key or a second object would be data that we drop without a word.
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  /** Reads records that follow each other in one text. */
  public static final ObjectReader MANY =
      MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  @Override
  public JsonNode parse(String record) {
    JsonNode node;
    try {
      node = MAPPER.readTree(record);
    } catch (JsonProcessingException e) {
      throw new BadRowException("the record is not valid JSON: " + e.getOriginalMessage());
    } catch (NumberFormatException e) {
      throw new BadRowException("the record holds a number out of any range");
    }
    if (!node.isObject()) {
      throw new BadRowException("the record is not a JSON object");
    }
    return node;
  }

  @Override
  public StructType schemaOf(JsonNode record, StructType table, RecordLimits limits) {
    return new JsonTypes(limits).struct(record, table, 1);
  }

  /** Grows the columns seen so far by a record. Only the table's own types are binding. */
  public static StructType grown(
      StructType seen, JsonNode record, StructType table, RecordLimits limits) {
    return new JsonTypes(limits).struct(record, seen, table, 1);
  }

  @Override
  public Function<JsonNode, RowData> converter(StructType table, @Nullable Object[] absent) {
    return JsonValues.rows(table, absent, "");
  }

  @Override
  public Function<JsonNode, RowData> projection(StructType columns) {
    Function<JsonNode, RowData> rows = converter(columns, new Object[columns.size()]);
    List<String> names = columns.names();
    return record -> rows.apply(only(record, names));
  }

  /** Returns the fields of an object that have one of these names, in any case. */
  public static ObjectNode only(JsonNode object, List<String> names) {
    ObjectNode part = MAPPER.createObjectNode();
    object.forEachEntry(
        (name, value) -> {
          for (String wanted : names) {
            if (wanted.equalsIgnoreCase(name)) {
              part.set(name, value);
            }
          }
        });
    return part;
  }
}
