package dev.flinkdelta.table.internal.system;

import dev.flinkdelta.core.internal.log.Snapshot;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** A table about a table, such as {@code t$history}. {@link SystemTables} lists them all. */
public interface SystemTable extends Serializable {

  DataType rowType();

  /** Hands over the rows one by one, with their fields by position and in Flink's external form. */
  void scan(Snapshot snapshot, Consumer<Row> rows);

  /** Returns the rows, for a caller that knows them to be few. */
  default List<Row> rows(Snapshot snapshot) {
    List<Row> rows = new ArrayList<>();
    scan(snapshot, rows::add);
    return rows;
  }
}
