package dev.flinkdelta.sink.internal.change;

import java.util.BitSet;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One thing that happened in a database. */
public sealed interface ChangeEvent {
  LogPosition position();

  /** An event of one table. */
  sealed interface OfTable extends ChangeEvent {
    SourceTable table();
  }

  /**
   * An insert, update or delete. New columns and wider types in its schema change the table, so no
   * other event needs to precede it. The rows are copied at once, and may be reused.
   *
   * @param before the old row, of which only the key is needed. It may be null unless the row is
   *     deleted or its key changes.
   * @param after the new row, or null for a delete
   * @param unchanged the positions of the columns that {@code after} lacks, and that keep their
   *     values
   */
  record Row(
      SourceSchema schema,
      @Nullable RowData before,
      @Nullable RowData after,
      BitSet unchanged,
      LogPosition position)
      implements OfTable {
    public Row(SourceSchema schema, @Nullable RowData before, @Nullable RowData after) {
      this(schema, before, after, new BitSet(), LogPosition.NONE);
    }

    @Override
    public SourceTable table() {
      return schema.table();
    }
  }

  /**
   * A {@link Row} without a schema, as JSON objects in Debezium's spelling. The table's types say
   * what the values mean.
   */
  record JsonRow(
      SourceTable table,
      @Nullable List<String> key,
      @Nullable String before,
      @Nullable String after,
      LogPosition position)
      implements OfTable {}

  /**
   * States a table's columns after it was created, or after a column was added or changed its type.
   * It removes nothing, and may be repeated. With no columns, it only tells the key.
   */
  record Declare(SourceSchema schema, LogPosition position) implements OfTable {
    @Override
    public SourceTable table() {
      return schema.table();
    }
  }

  /** A change that rows cannot imply, and that must be applied once. */
  sealed interface Statement extends OfTable {}

  /** Renames a column. Later rows use the new name. */
  record RenameColumn(SourceTable table, String from, String to, LogPosition position)
      implements Statement {}

  record DropColumn(SourceTable table, String column, LogPosition position) implements Statement {}

  record Truncate(SourceTable table, LogPosition position) implements Statement {}

  /** Drops a table. One that is created later under its name may have any columns and key. */
  record DropTable(SourceTable table, LogPosition position) implements Statement {}

  /** Renames a table. Later rows use the new name. */
  record RenameTable(SourceTable table, SourceTable to, LogPosition position)
      implements Statement {}

  /**
   * The start or the end of a transaction. Marks come in the order of the commits, but their rows
   * may come before or after them.
   *
   * @param events at the end, how many events the transaction has; at the start, {@link #OPEN}
   */
  record TransactionMark(String id, long events) implements ChangeEvent {
    public static final long OPEN = -1;

    @Override
    public LogPosition position() {
      return LogPosition.NONE;
    }
  }

  /** A record that cannot be applied. It becomes a dead letter, or fails the job. */
  record Rejected(@Nullable SourceTable table, String reason, String record, LogPosition position)
      implements ChangeEvent {}
}
