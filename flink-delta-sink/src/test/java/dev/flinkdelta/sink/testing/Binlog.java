package dev.flinkdelta.sink.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes the records that Debezium sends for a MySQL database, each as its key, a tab and its
 * value. Rows are JSON with single quotes.
 */
public final class Binlog {
  private final boolean schemas;
  private final Map<String, Columns> tables = new HashMap<>();
  private final List<String> records = new ArrayList<>();
  private long position = 4;
  private long server = 1;
  private String file = "binlog.000007";
  private long millis = 1_700_000_000_000L;
  private @Nullable String transaction;
  private int events;

  private record Columns(List<String> key, ArrayNode fields) {}

  public Binlog(boolean schemas) {
    this.schemas = schemas;
  }

  /**
   * Sets the columns of later rows, such as {@code id:int64!,name:string}, where ! marks the key.
   */
  public Binlog table(String name, String columns) {
    Columns table = new Columns(new ArrayList<>(), Json.MAPPER.createArrayNode());
    for (String column : columns.split(",", -1)) {
      String[] parts = column.replace("!", "").split(":", -1);
      table.fields().addObject().put("type", parts[1]).put("optional", true).put("field", parts[0]);
      if (column.endsWith("!")) {
        table.key().add(parts[0]);
      }
    }
    tables.put(name, table);
    return this;
  }

  public Binlog read(String table, String row) {
    return change("r", table, null, row);
  }

  public Binlog insert(String table, String row) {
    return change("c", table, null, row);
  }

  public Binlog update(String table, String row) {
    return change("u", table, row, row);
  }

  /** Adds a delete, and the tombstone that follows it. */
  public Binlog delete(String table, String row) {
    change("d", table, row, null);
    String last = records.get(records.size() - 1);
    records.add(last.substring(0, last.indexOf('\t') + 1));
    return this;
  }

  public Binlog change(String op, String table, @Nullable String before, @Nullable String after) {
    Columns columns = tables.get(table);
    ObjectNode event = Json.object();
    event.set("before", before == null ? null : parse(before));
    event.set("after", after == null ? null : parse(after));
    event.set("source", source(table, op.equals("r")));
    event.put("op", op);
    if (transaction != null) {
      event.putObject("transaction").put("id", transaction).put("total_order", ++events);
    }
    ObjectNode key = ((ObjectNode) parse(after == null ? before : after)).retain(columns.key());
    ObjectNode schema = Json.object().put("type", "struct");
    schema
        .putArray("fields")
        .addObject()
        .put("type", "struct")
        .put("field", "after")
        .set("fields", columns.fields());
    records.add((key.isEmpty() ? "" : key.toString()) + "\t" + wrap(schema, event));
    return this;
  }

  public Binlog ddl(String database, String text) {
    ObjectNode event = Json.object().put("databaseName", database).put("ddl", text);
    event.set("source", source(database + ".", false));
    event.putArray("tableChanges");
    records.add("\t" + wrap(Json.object().put("type", "struct"), event));
    return this;
  }

  public Binlog begin() {
    transaction = "file=" + file + ",pos=" + position;
    events = 0;
    records.add("\t" + Json.object().put("status", "BEGIN").put("id", transaction));
    return this;
  }

  public Binlog commit() {
    records.add(
        "\t"
            + Json.object().put("status", "END").put("id", transaction).put("event_count", events));
    transaction = null;
    return this;
  }

  /** Goes on in the log of another server, whose numbers are lower. */
  public Binlog failOver() {
    server++;
    file = "binlog.000001";
    position = 4;
    return this;
  }

  /** Returns the records since the last call. */
  public List<String> take() {
    List<String> taken = new ArrayList<>(records);
    records.clear();
    return taken;
  }

  private ObjectNode source(String table, boolean snapshot) {
    int dot = table.indexOf('.');
    // As in Flink CDC, a row of the snapshot tells no position.
    return Json.object()
        .put("connector", "mysql")
        .put("ts_ms", snapshot ? 0 : (millis += 1000))
        .put("db", table.substring(0, dot))
        .put("table", table.substring(dot + 1))
        .put("server_id", snapshot ? 0 : server)
        .put("file", snapshot ? "" : file)
        .put("pos", snapshot ? 0 : (position += 100))
        .put("row", 0);
  }

  private JsonNode wrap(JsonNode schema, JsonNode payload) {
    return schemas
        ? Json.object().<ObjectNode>set("schema", schema).set("payload", payload)
        : payload;
  }

  private static JsonNode parse(String row) {
    return Json.parse(row.replace('\'', '"'));
  }
}
