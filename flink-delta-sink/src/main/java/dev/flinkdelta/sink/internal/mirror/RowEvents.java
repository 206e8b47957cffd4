package dev.flinkdelta.sink.internal.mirror;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.debezium.BareValues;
import dev.flinkdelta.sink.internal.debezium.DebeziumValues;
import dev.flinkdelta.sink.internal.evolve.JsonFormat;
import dev.flinkdelta.sink.internal.evolve.RecordLimits;
import dev.flinkdelta.sink.internal.mirror.WriterMessages.Change;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Sends rows to the writers, after creating or growing their tables as they need. A bad row changes
 * no schema, so each is tried on the new schema before the table takes that.
 */
final class RowEvents {
  private static final JsonFormat JSON = new JsonFormat();

  private final SchemaPlanner planner;
  private final WriterMessages writers;
  private final BareValues bareValues;
  private final RecordLimits limits;

  RowEvents(SchemaPlanner planner, WriterMessages writers) {
    this.planner = planner;
    this.writers = writers;
    this.bareValues = new BareValues(planner.spec().options().get(MirrorOptions.DEBEZIUM_DECIMALS));
    this.limits = RecordLimits.of(planner.spec().options());
  }

  void apply(MirroredSource source, ChangeEvent.Row row, byte @Nullable [] position) {
    MirroredTable table = source.table;
    int later = position == null ? 0 : source.log.changesAfter(position);
    RowMapping mapping =
        table.exists() && !table.isDropped() ? table.shape().mappings.get(row.schema()) : null;
    if (mapping == null || mapping.laterChanges != later) {
      RowMapping.ColumnNames names = source.names(later);
      StructType columns = row.schema().columns();
      fit(
          source,
          MirroredSource.renamed(row.schema(), names),
          shape -> change(new RowMapping(columns, names, later, shape), row, position));
      mapping = new RowMapping(columns, names, later, table.shape());
      table.shape().mappings.put(row.schema(), mapping);
    }
    writers.send(source, change(mapping, row, position));
  }

  private static Change change(
      RowMapping mapping, ChangeEvent.Row row, byte @Nullable [] position) {
    return new Change(
        row.before() == null ? null : mapping.key(row.before()),
        row.after() == null ? null : mapping.row(row.after()),
        mapping.columns(row.unchanged()),
        position);
  }

  void apply(MirroredSource source, ChangeEvent.JsonRow row, byte @Nullable [] position) {
    MirroredTable table = source.table;
    RowMapping.ColumnNames names =
        source.names(position == null ? 0 : source.log.changesAfter(position));
    ObjectNode before = row.before() == null ? null : renamed(row.before(), names);
    ObjectNode after = row.after() == null ? null : renamed(row.after(), names);
    List<String> unchanged = new ArrayList<>();
    if (after != null) {
      after.forEachEntry(
          (name, value) -> {
            if (DebeziumValues.isPlaceholder(value)) {
              unchanged.add(name);
            }
          });
      after.remove(unchanged);
    }
    Function<TableShape, Change> convert =
        shape -> change(shape, before, after, unchanged, position);
    List<String> key = MirroredSource.renamed(row.key(), names);
    boolean current = table.exists() && !table.isDropped();
    if (current && table.shape() == source.checkedShape && Objects.equals(key, source.checkedKey)) {
      try {
        writers.send(source, convert.apply(table.shape()));
        return;
      } catch (BadRowException misfit) {
        // A wider schema may hold it. If none does, the fault is reported below.
      }
    }
    StructType known = current ? table.metadata().schema() : StructType.of();
    ObjectNode values =
        bareValues.respell(after != null ? after : Objects.requireNonNull(before), known);
    if (after == null) {
      // In PostgreSQL, the other columns of a deleted row hold no real values.
      List<String> needed =
          current
              ? PrimaryKeys.of(table.metadata())
              : planner.keyOf(
                  source.log, new SourceSchema(row.table(), columnsOf(values, known), key));
      values = JsonFormat.only(values, needed == null ? List.of() : needed);
    }
    fit(source, new SourceSchema(row.table(), columnsOf(values, known), key), convert);
    source.checkedShape = table.shape();
    source.checkedKey = key;
    writers.send(source, convert.apply(table.shape()));
  }

  /** Returns the columns of an object, with the table's types wherever those hold its values. */
  private StructType columnsOf(ObjectNode values, StructType known) {
    List<StructField> given = new ArrayList<>();
    values.fieldNames().forEachRemaining(name -> known.find(name).ifPresent(given::add));
    return JSON.schemaOf(values, new StructType(given), limits);
  }

  private Change change(
      TableShape shape,
      @Nullable ObjectNode before,
      @Nullable ObjectNode after,
      List<String> unchanged,
      byte @Nullable [] position) {
    StructType columns = shape.metadata().schema();
    BitSet kept = new BitSet();
    unchanged.stream().mapToInt(columns::indexOf).filter(i -> i >= 0).forEach(kept::set);
    return new Change(
        before == null
            ? null
            : shape.fromJson(bareValues.respell(JsonFormat.only(before, shape.key()), columns)),
        after == null ? null : shape.fromJson(bareValues.respell(after, columns)),
        kept,
        position);
  }

  private static ObjectNode renamed(String json, RowMapping.ColumnNames names) {
    ObjectNode row = Json.object();
    Json.parse(json)
        .forEachEntry(
            (name, value) -> {
              String now = names.inTable(name);
              if (now != null) {
                row.set(now, value);
              }
            });
    return row;
  }

  /** Creates or grows a table for the columns that its source states. */
  void declare(MirroredSource source, SourceSchema stated, byte @Nullable [] position) {
    SourceSchema schema =
        MirroredSource.renamed(
            stated, source.names(position == null ? 0 : source.log.changesAfter(position)));
    if (schema.key() != null) {
      source.log.declareKey(schema.key());
    }
    if (schema.columns().size() > 0) {
      Metadata needed = planner.needed(source.table, source.log, schema);
      adopt(source, schema, SchemaPlanner.commented(needed, schema));
    }
  }

  private void fit(MirroredSource source, SourceSchema schema, Function<TableShape, Change> row) {
    MirroredTable table = source.table;
    Metadata needed = planner.needed(table, source.log, schema);
    if (!table.exists() || !needed.equals(table.metadata())) {
      TableShape trial;
      try {
        trial = new TableShape(planner.spec(), table.handle(), needed);
      } catch (DeltaException e) {
        throw new BadRowException("its table cannot be written (" + e.getMessage() + ")");
      }
      writers.check(source, trial, row.apply(trial));
    }
    adopt(source, schema, needed);
  }

  private void adopt(MirroredSource source, SourceSchema schema, Metadata needed) {
    MirroredTable table = source.table;
    Metadata next = needed;
    if (!table.exists()) {
      table.create(needed);
      // Another writer may have been quicker to create it, with other columns.
      next = planner.needed(table, source.log, schema);
    }
    if (!next.equals(table.metadata())) {
      table.change(next);
    }
    table.setDropped(false);
  }
}
