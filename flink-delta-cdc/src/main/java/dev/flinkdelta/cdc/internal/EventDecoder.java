package dev.flinkdelta.cdc.internal;

import static dev.flinkdelta.sink.internal.change.LogPosition.NONE;
import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.change.ChangeDecoder;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.change.SourceTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.cdc.common.data.RecordData;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.DropColumnEvent;
import org.apache.flink.cdc.common.event.DropTableEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.RenameColumnEvent;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.event.TruncateTableEvent;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataField;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Maps Flink CDC's events to the mirroring sink's. Each change of a schema is followed by a {@link
 * CreateTableEvent} with the whole new one, which covers new columns, types and comments.
 */
final class EventDecoder implements ChangeDecoder<Event> {
  private static final long serialVersionUID = 1L;

  /** A table's schema, and how to read its records. */
  record Layout(SourceSchema schema, TypeMapping records) {
    /** Returns the layout of a table, or refuses a type. */
    static Layout of(TableId table, Schema schema) {
      List<DataField> fields =
          schema.getColumns().stream()
              .map(column -> new DataField(column.getName(), column.getType(), column.getComment()))
              .toList();
      TypeMapping records = TypeMapping.row(fields, "");
      // Flink CDC keeps the old name in the key when it renames a column. The table knows the new.
      List<String> key =
          schema.getColumnNames().containsAll(schema.primaryKeys()) ? schema.primaryKeys() : null;
      return new Layout(
          new SourceSchema(
              name(table),
              (StructType) records.type(),
              key,
              schema.partitionKeys(),
              schema.comment(),
              schema.options()),
          records);
    }

    @Nullable RowData read(@Nullable RecordData record) {
      int columns = schema.columns().fields().size();
      if (record != null && record.getArity() != columns) {
        throw new DeltaException(
            "Cannot write to %s: Flink CDC sent a row of %d columns while the table has %d. That can happen while shards with different columns are merged; restart the job."
                .formatted(schema.table(), record.getArity(), columns));
      }
      return (RowData) records.convert(record);
    }
  }

  private final HashMap<TableId, Layout> layouts = new HashMap<>();

  @Override
  public void decode(Event event, Consumer<ChangeEvent> events) {
    if (event instanceof DataChangeEvent row) {
      Layout layout = requireNonNull(layouts.get(row.tableId()), "a row came before its schema");
      events.accept(
          new ChangeEvent.Row(layout.schema, layout.read(row.before()), layout.read(row.after())));
    } else if (event instanceof CreateTableEvent create) {
      Layout layout = Layout.of(create.tableId(), create.getSchema());
      layouts.put(create.tableId(), layout);
      events.accept(new ChangeEvent.Declare(layout.schema, NONE));
    } else if (event instanceof RenameColumnEvent rename) {
      rename(name(rename.tableId()), rename.getNameMapping(), events);
    } else if (event instanceof DropColumnEvent drop) {
      for (String column : drop.getDroppedColumnNames()) {
        events.accept(new ChangeEvent.DropColumn(name(drop.tableId()), column, NONE));
      }
    } else if (event instanceof TruncateTableEvent truncate) {
      events.accept(new ChangeEvent.Truncate(name(truncate.tableId()), NONE));
    } else if (event instanceof DropTableEvent drop) {
      layouts.remove(drop.tableId());
      events.accept(new ChangeEvent.DropTable(name(drop.tableId()), NONE));
    }
  }

  /** One event renames its columns at once, so two of them may swap their names. */
  private static void rename(
      SourceTable table, Map<String, String> names, Consumer<ChangeEvent> events) {
    List<ChangeEvent> later = new ArrayList<>();
    names.forEach(
        (from, to) -> {
          boolean taken = !from.equals(to) && names.containsKey(to);
          String free = taken ? "__renamed_" + from : to;
          events.accept(new ChangeEvent.RenameColumn(table, from, free, NONE));
          if (taken) {
            later.add(new ChangeEvent.RenameColumn(table, free, to, NONE));
          }
        });
    later.forEach(events);
  }

  /** In a name of two parts, Flink CDC calls the database a schema. */
  private static SourceTable name(TableId table) {
    return table.getNamespace() == null
        ? new SourceTable(table.getSchemaName(), null, table.getTableName())
        : new SourceTable(table.getNamespace(), table.getSchemaName(), table.getTableName());
  }

  @Override
  public String describe(Event event) {
    if (event instanceof DataChangeEvent row && layouts.containsKey(row.tableId())) {
      Layout layout = layouts.get(row.tableId());
      return row.toReadableString(record -> String.valueOf(layout.read(record)));
    }
    return event.toString();
  }
}
