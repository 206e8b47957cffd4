package dev.flinkdelta.table.internal.sink;

import dev.flinkdelta.table.testing.SqlSession;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A database table of orders, and the events that Debezium would send for its changes. */
final class Debezium {
  private static final String COLUMNS = "id INT NOT NULL, grp INT, amount INT, rev INT";

  /** A row. Its revision is greater than that of every row before it. */
  record Order(int id, int grp, int amount, int rev) {
    String json() {
      return "{\"id\":%d,\"grp\":%d,\"amount\":%d,\"rev\":%d}".formatted(id, grp, amount, rev);
    }
  }

  private final Map<Integer, Order> rows = new TreeMap<>();
  private final List<String> events = new ArrayList<>();
  private int revision;

  Debezium put(int id, int grp, int amount) {
    Order after = new Order(id, grp, amount, ++revision);
    Order before = rows.put(id, after);
    return before == null
        ? event("c", "null", after.json())
        : event("u", before.json(), after.json());
  }

  Debezium delete(int id) {
    Order before = rows.remove(id);
    return before == null ? this : event("d", before.json(), "null");
  }

  Debezium event(String op, String before, String after) {
    events.add("{\"op\":\"%s\",\"before\":%s,\"after\":%s}".formatted(op, before, after));
    return this;
  }

  /** Drops the events so far, as for a job that starts in the middle of a topic. */
  Debezium forgetEvents() {
    events.clear();
    return this;
  }

  /** Returns the statement that declares the events so far as a table. */
  String changes(String name, Path folder, boolean keyed) throws IOException {
    String key = keyed ? ", PRIMARY KEY (id) NOT ENFORCED" : "";
    return declare(name, COLUMNS + key, folder, events, "debezium-json");
  }

  /** Returns the statement that declares the rows of this moment as a table. */
  String snapshot(String name, Path folder) throws IOException {
    return declare(name, COLUMNS, folder, rows.values().stream().map(Order::json).toList(), "json");
  }

  private static String declare(
      String name, String columns, Path folder, List<String> lines, String format)
      throws IOException {
    Path file = Files.write(Files.createTempFile(folder, name, ".json"), lines);
    return "CREATE TEMPORARY TABLE %s (%s) WITH ('connector' = 'filesystem', 'path' = %s, 'format' = '%s')"
        .formatted(name, columns, SqlSession.literal(file), format);
  }
}
