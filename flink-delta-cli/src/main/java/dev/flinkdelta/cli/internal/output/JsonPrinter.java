package dev.flinkdelta.cli.internal.output;

import dev.flinkdelta.format.internal.json.JsonRows;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** One JSON object a line. A row that is not an insert starts with the key {@code _op}. */
public final class JsonPrinter implements RowPrinter {
  private static final int BATCH_CHARACTERS = 1 << 16;

  private final List<String> keys;
  private final Consumer<String> lines;
  private StringJoiner batch = new StringJoiner("\n");

  public JsonPrinter(List<String> columns, Consumer<String> lines) {
    this.keys = columns.stream().map(name -> JsonRows.format(name) + ":").toList();
    this.lines = lines;
  }

  @Override
  public synchronized void add(Row row) {
    StringJoiner object = new StringJoiner(",", "{", "}");
    if (row.getKind() != RowKind.INSERT) {
      object.add("\"_op\":\"" + row.getKind().shortString() + "\"");
    }
    for (int i = 0; i < keys.size(); i++) {
      object.add(keys.get(i) + JsonRows.format(row.getField(i)));
    }
    if (batch.add(object.toString()).length() >= BATCH_CHARACTERS) {
      flush();
    }
  }

  @Override
  public synchronized void flush() {
    if (batch.length() > 0) {
      lines.accept(batch.toString());
      batch = new StringJoiner("\n");
    }
  }
}
