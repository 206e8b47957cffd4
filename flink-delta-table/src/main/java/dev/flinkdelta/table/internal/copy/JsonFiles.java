package dev.flinkdelta.table.internal.copy;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Timestamps;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.sink.internal.evolve.JsonFormat;
import dev.flinkdelta.sink.internal.evolve.RecordLimits;
import java.io.IOException;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Reads files of JSON objects, which follow each other or stand in an array, on any lines.
 *
 * @param selected the keys to read, or none for all
 */
record JsonFiles(
    String encoding, TimeFormats times, int maxColumns, int maxDepth, List<String> selected)
    implements FileFormat {
  private static final JsonFormat JSON = new JsonFormat();

  @Override
  public StructType columns(Storage storage, SourceFile file, StructType known) throws IOException {
    RecordLimits limits = new RecordLimits(maxColumns, maxDepth);
    AtomicReference<StructType> seen = new AtomicReference<>(known);
    scan(
        storage,
        file,
        (object, line) ->
            seen.updateAndGet(
                before -> JsonFormat.grown(before, selectedOf(object), known, limits)),
        () -> false);
    return Objects.requireNonNull(seen.get());
  }

  @Override
  public void read(
      Storage storage,
      SourceFile file,
      StructType table,
      @Nullable Object[] absent,
      RowConsumer rows)
      throws IOException {
    Function<JsonNode, RowData> converter = JSON.converter(table, absent);
    boolean looksInside =
        Types.allTypes(table)
            .anyMatch(type -> TimeFormats.isTime(type) || type == PrimitiveType.DOUBLE);
    scan(
        storage,
        file,
        (object, line) -> {
          JsonNode part = selectedOf(object);
          rows.accept(converter.apply(looksInside ? prepared(part, table, "", line) : part), line);
        },
        () -> false);
  }

  private JsonNode selectedOf(JsonNode object) {
    return selected.isEmpty() ? object : JsonFormat.only(object, selected);
  }

  /** Passes on each whole object with its line, until the file ends or the caller is done. */
  void scan(
      Storage storage, SourceFile file, ObjLongConsumer<JsonNode> objects, BooleanSupplier done)
      throws IOException {
    Charset charset = Charset.forName(encoding);
    long line = 0;
    try (Reader text = file.openText(storage, charset);
        JsonParser parser = JsonFormat.MANY.createParser(text)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        line = parser.currentTokenLocation().getLineNr();
        if (token == JsonToken.START_OBJECT) {
          objects.accept(JsonFormat.MANY.readTree(parser), line);
          if (done.getAsBoolean()) {
            return;
          }
        } else if (!token.isStructStart() && !token.isStructEnd()) {
          throw new BadFileException(
              line,
              "a row must be a JSON object. Put the values between braces, with their names.");
        }
      }
    } catch (CharacterCodingException e) {
      throw BadFileException.notText(charset);
    } catch (JsonProcessingException e) {
      throw new BadFileException(
          e.getLocation() == null ? line : e.getLocation().getLineNr(),
          "it is not valid JSON: " + e.getOriginalMessage() + ". Correct it.");
    } catch (NumberFormatException e) {
      throw new BadFileException(line, "it holds a number out of any range. Correct it.");
    } catch (BadRowException e) {
      throw new BadFileException(
          line,
          e.reason()
              + ". Correct the file, or add new columns with COPY_OPTIONS ('mergeSchema' = 'true').");
    }
  }

  /**
   * Respells dates and times in UTC and with the year first, which is how the converter reads them,
   * and refuses a whole number that the converter would round.
   */
  private JsonNode prepared(JsonNode node, DataType type, String path, long line) {
    if (node.isTextual() && TimeFormats.isTime(type)) {
      Object time = times.parse(type, node.textValue().strip());
      if (time == null) {
        throw new BadFileException(
            line,
            TextValues.cannotHold(
                path.substring(1), type, node.textValue(), times.advice(type, node.textValue())));
      }
      return TextNode.valueOf(
          time instanceof Integer day
              ? LocalDate.ofEpochDay(day).toString()
              : Timestamps.instant((Long) time).toString());
    } else if (type == PrimitiveType.DOUBLE
        && (node.isIntegralNumber() || node.isTextual())
        && TextValues.losesDigitsAsDouble(node.asText().strip())) {
      throw new BadFileException(
          line,
          TextValues.cannotHold(
              path.substring(1), type, node.asText(), TextValues.LOST_DIGITS_ADVICE));
    } else if (node instanceof ArrayNode elements && type instanceof ArrayType array) {
      for (int i = 0; i < elements.size(); i++) {
        elements.set(i, prepared(elements.get(i), array.elementType(), path, line));
      }
    } else if (node instanceof ObjectNode object) {
      for (Map.Entry<String, JsonNode> entry : object.properties()) {
        Optional<DataType> inner =
            type instanceof StructType struct
                ? struct.find(entry.getKey()).map(StructField::type)
                : type instanceof MapType map ? Optional.of(map.valueType()) : Optional.empty();
        if (inner.isPresent()) {
          entry.setValue(
              prepared(entry.getValue(), inner.get(), path + "." + entry.getKey(), line));
        }
      }
    }
    return node;
  }
}
