package dev.flinkdelta.sink.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.sink.internal.change.ChangeDecoder;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.LogPosition;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.change.SourceTable;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes Debezium's JSON: changes of rows, changes of schemas, and the marks of transactions.
 * Tombstones and heartbeats say nothing new, and are skipped.
 *
 * @param <T> the records, each of which has a value and may have a key
 */
public final class DebeziumDecoder<T> implements ChangeDecoder<T> {
  private static final long serialVersionUID = 1L;
  private static final int CACHED_SCHEMAS = 8192;

  /** Debezium's router for shards adds this to keys, but not to rows. */
  private static final String SHARD_FIELD = "__dbz__physicalTableIdentifier";

  private final @Nullable Text<T> keys;
  private final Text<T> values;
  private transient @Nullable Map<SchemaKey, Known> schemas;

  /** Gives the key or the value of a record. */
  public interface Text<T> extends Serializable {
    @Nullable String of(T record) throws Exception;
  }

  private record SchemaKey(
      ConnectMessage.SchemaText text, SourceTable table, @Nullable List<String> key) {}

  private record Known(ConnectStruct rows, SourceSchema schema) {}

  /** Takes null for the keys if the records have none, which leaves the tables' keys unknown. */
  public DebeziumDecoder(@Nullable Text<T> keys, Text<T> values) {
    this.keys = keys;
    this.values = values;
  }

  @Override
  public boolean hasPositions() {
    return true;
  }

  @Override
  public String describe(T record) {
    try {
      return String.valueOf(values.of(record));
    } catch (Exception e) {
      return String.valueOf(record);
    }
  }

  @Override
  public void decode(T record, Consumer<ChangeEvent> events) {
    String text = textOf(values, record);
    if (text == null || text.isBlank()) {
      return;
    }
    ConnectMessage value = ConnectMessage.parse(text);
    JsonNode event = value.payload();
    if (event.has("op")) {
      change(record, value, events);
    } else if (event.has("status") && event.hasNonNull("id")) {
      boolean ends = event.get("status").asText().equals("END");
      events.accept(
          new ChangeEvent.TransactionMark(
              LogPositions.transactionId(event.get("id").asText()),
              ends ? event.path("event_count").asLong() : ChangeEvent.TransactionMark.OPEN));
    } else if (event.has("ddl") || event.has("historyRecord") || event.has("tableChanges")) {
      new SchemaChanges(event, value.schema() == null, events).decode();
    } else if (!saysNothing(event)) {
      throw new BadRowException(
          "the record is no Debezium event, as it has no `op`. Turn off transformations that unwrap events");
    }
  }

  /** A tombstone, a heartbeat, or the empty notice that Flink CDC sends for a PostgreSQL table. */
  private static boolean saysNothing(JsonNode event) {
    return event.isNull() || (event.isObject() && event.size() == (event.has("ts_ms") ? 1 : 0));
  }

  private void change(T record, ConnectMessage value, Consumer<ChangeEvent> events) {
    JsonNode source = value.payload().path("source");
    String op = value.payload().get("op").asText();
    LogPosition position = LogPositions.of(value.payload());
    if (op.equals("m")) {
      return;
    }
    String name = Json.text(source, "table");
    SourceTable table =
        name == null
            ? null
            : new SourceTable(Json.text(source, "db"), Json.text(source, "schema"), name);
    ChangeEvent event;
    try {
      if (table == null) {
        throw new BadRowException("the record has no `source.table`");
      }
      event =
          switch (op) {
            case "r", "c", "u", "d" -> row(table, op, keyOf(record), value, position);
            case "t" -> new ChangeEvent.Truncate(table, position);
            default -> throw new BadRowException("its `op` is none of r, c, u, d and t");
          };
    } catch (BadRowException e) {
      // With its position, the record still counts as an event of its transaction.
      event = new ChangeEvent.Rejected(table, e.reason(), describe(record), position);
    }
    events.accept(event);
  }

  private ChangeEvent row(
      SourceTable table, String op, JsonNode key, ConnectMessage value, LogPosition position) {
    boolean deletes = op.equals("d");
    JsonNode before = value.payload().path("before");
    JsonNode after = value.payload().path("after");
    // Outside the key, PostgreSQL makes up the values of a deleted row.
    boolean onlyKey =
        key.isObject() && value.payload().at("/source/connector").asText().equals("postgresql");
    if (deletes && (onlyKey || !before.isObject())) {
      before = key;
    }
    if (!(deletes ? before : after).isObject()) {
      throw new BadRowException("the record has no row in `" + (deletes ? "before`" : "after`"));
    }
    List<String> keyColumns = keys == null ? null : namesOf(key);
    boolean hasOld = before.isObject() && (deletes || op.equals("u"));
    // Without the old row, an update of a table that has no key would look like an insert.
    JsonNode old = hasOld ? before : op.equals("u") ? Json.object() : null;
    ConnectMessage.SchemaText text = value.schema();
    if (text == null) {
      return new ChangeEvent.JsonRow(
          table,
          keyColumns,
          old == null ? null : Json.write(old),
          deletes ? null : Json.write(after),
          position);
    }
    Known known = schemaOf(new SchemaKey(text, table, keyColumns));
    BitSet unchanged = new BitSet();
    return new ChangeEvent.Row(
        known.schema(),
        old == null ? null : known.rows().readOld(old),
        deletes ? null : known.rows().read(after, unchanged),
        unchanged,
        position);
  }

  private Known schemaOf(SchemaKey key) {
    if (schemas == null || schemas.size() > CACHED_SCHEMAS) {
      schemas = new HashMap<>();
    }
    return schemas.computeIfAbsent(key, DebeziumDecoder::parse);
  }

  private static Known parse(SchemaKey key) {
    for (JsonNode field : key.text().parse().path("fields")) {
      if (field.path("field").asText().matches("before|after") && field.has("fields")) {
        ConnectStruct rows = ConnectStruct.of(field, "", 1);
        return new Known(rows, new SourceSchema(key.table(), rows.type(), key.key()));
      }
    }
    throw new BadRowException("the record's schema describes no row");
  }

  private JsonNode keyOf(T record) {
    String text = keys == null ? null : textOf(keys, record);
    JsonNode key =
        text == null || text.isBlank()
            ? MissingNode.getInstance()
            : ConnectMessage.parse(text).payload();
    if (key.isObject()) {
      ((ObjectNode) key).remove(SHARD_FIELD);
    } else if (!key.isMissingNode() && !key.isNull()) {
      throw new BadRowException("the record's key is not a JSON object");
    }
    return key;
  }

  private static List<String> namesOf(JsonNode key) {
    List<String> names = new ArrayList<>(key.size());
    key.fieldNames().forEachRemaining(names::add);
    return names;
  }

  private static <T> @Nullable String textOf(Text<T> part, T record) {
    try {
      return part.of(record);
    } catch (Exception e) {
      throw new BadRowException("the function that gives its key or value failed with " + e);
    }
  }
}
