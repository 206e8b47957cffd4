package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.format.internal.json.JsonRows;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.RowText;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.rows.internal.options.RecordOptions;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.ChangeEvent.Statement;
import dev.flinkdelta.sink.internal.change.SourceTable;
import dev.flinkdelta.sink.internal.debezium.DebeziumValues;
import dev.flinkdelta.sink.internal.plan.SinkCatalog;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import java.io.IOException;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Takes the events of all subtasks, and turns them into messages for the writers. */
final class Sequencer {
  /** How many tables a database may have, unless the user sets the limit. */
  private static final int MAX_TABLES = 4096;

  private static final int STATE_VERSION = 1;

  private final SinkSpec spec;
  private final TableNaming naming;
  private final boolean positions;
  private final int maxTables;
  private final EventCodec.Decoder events = new EventCodec.Decoder();
  private final WriterMessages writers;
  private final TransactionGate gate;
  private final RowEvents rows;
  private final StatedChanges statements;

  /** By their names in lower case, since catalogs find names in any case. */
  private final Map<String, MirroredTable> tables = new LinkedHashMap<>();

  private final Map<SourceTable, MirroredSource> sources = new HashMap<>();

  Sequencer(SinkSpec spec, TableNaming naming, boolean positions, Consumer<byte[]> output) {
    this.spec = spec;
    this.naming = naming;
    this.positions = positions;
    this.maxTables = spec.options().getOptional(RecordOptions.SINK_MAX_TABLES).orElse(MAX_TABLES);
    this.writers = new WriterMessages(output);
    this.gate =
        new TransactionGate(spec, spec.options(), held -> apply(events.decode(held).event()));
    this.rows = new RowEvents(new SchemaPlanner(spec, naming, positions), writers);
    this.statements = new StatedChanges(spec, writers);
  }

  TransactionGate gate() {
    return gate;
  }

  void accept(byte[] message) {
    EventCodec.Decoded decoded = events.decode(message);
    if (decoded.event() instanceof ChangeEvent.TransactionMark mark) {
      gate.mark(mark);
      return;
    } else if (gate.isPassing(decoded.position()) && needsEarlierRow(decoded.event())) {
      gate.letAllThrough();
    }
    if (!gate.holds(decoded.position(), message)) {
      apply(decoded.event());
    }
  }

  /** An update that leaves out a value must not overtake the change that set it. */
  private static boolean needsEarlierRow(@Nullable ChangeEvent event) {
    return (event instanceof ChangeEvent.Row row && !row.unchanged().isEmpty())
        || (event instanceof ChangeEvent.JsonRow json
            && json.after() != null
            && DebeziumValues.mayHavePlaceholder(json.after()));
  }

  /** Writes even the transactions that are not whole, so that no row is lost. They get no cut. */
  void endInput() {
    gate.letAllThrough();
    endCheckpoint();
  }

  /** Sends what must precede a barrier. */
  void endCheckpoint() {
    gate.expire();
    for (MirroredTable table : tables.values()) {
      if (table.endCheckpoint()) {
        writers.shape(table, null);
      }
    }
    if (gate.isTorn()) {
      writers.torn();
    }
  }

  private void apply(@Nullable ChangeEvent event) {
    if (event instanceof ChangeEvent.Rejected rejected) {
      writers.rejected(locationOf(rejected.table()), rejected.reason(), rejected.record());
    } else if (event instanceof ChangeEvent.RenameTable rename) {
      renameTable(rename);
    } else if (event instanceof ChangeEvent.OfTable ofTable) {
      try {
        apply(sourceOf(ofTable.table()), ofTable);
      } catch (BadRowException e) {
        writers.rejected(locationOf(ofTable.table()), e.reason(), describe(ofTable));
      }
    }
  }

  private void apply(MirroredSource source, ChangeEvent.OfTable event) {
    source.table.refresh();
    byte[] position = null;
    if (positions && event instanceof ChangeEvent.Declare) {
      position = source.log.positionOf(event.position());
    } else if (positions) {
      position = source.log.place(event.position(), source.table.writtenMillis());
      source.table.noteEpoch(source.log.epoch());
    }
    if (event instanceof Statement statement) {
      statements.apply(source, statement, event.position().order() == null ? null : position);
    } else if (position != null && source.log.isErased(position)) {
      return;
    } else if (event instanceof ChangeEvent.Row row) {
      rows.apply(source, row, position);
    } else if (event instanceof ChangeEvent.JsonRow row) {
      rows.apply(source, row, position);
    } else if (event instanceof ChangeEvent.Declare declare) {
      rows.declare(source, declare.schema(), position);
    }
  }

  private MirroredSource sourceOf(SourceTable name) {
    MirroredSource source = sources.get(name);
    if (source != null) {
      return source;
    }
    MirroredTable table = tableOf(name);
    SourceLog log = table.sources.get(name.toString());
    if (table.merged != naming.isShard(name)
        || (log == null && !table.merged && !table.sources.isEmpty())) {
      throw new BadRowException(
          "%s would go to the table of %s. Give it another name with '%s', or match both with '%s'"
              .formatted(
                  name,
                  table.sources.keySet().stream().findFirst().orElse("another source"),
                  MirrorOptions.RENAME.key(),
                  MirrorOptions.MERGE.key()));
    } else if (log == null) {
      table.refresh();
      log = new SourceLog(table.epoch());
      table.sources.put(name.toString(), log);
    }
    source = new MirroredSource(name, table, log);
    sources.put(name, source);
    return source;
  }

  private MirroredTable tableOf(SourceTable source) {
    ObjectName name = naming.target(source);
    SinkCatalog.checkName(name);
    if (tables.size() >= maxTables && !tables.containsKey(keyOf(name))) {
      throw new BadRowException(
          "its table `%s` would be one more than the %d of 'sink.max-tables'"
              .formatted(name, maxTables));
    }
    return tables.computeIfAbsent(
        keyOf(name), key -> new MirroredTable(spec, name, naming.isShard(source)));
  }

  /** A table cannot be renamed in the commit of a checkpoint, so only its source's name changes. */
  private void renameTable(ChangeEvent.RenameTable rename) {
    SourceTable from = rename.table();
    SourceTable to = rename.to();
    if (naming.includes(from)
        && naming.includes(to)
        && !naming.isShard(from)
        && keyOf(naming.target(from)).equals(keyOf(naming.target(to)))) {
      MirroredSource source = sourceOf(from);
      source.table.sources.put(to.toString(), source.log);
    } else if (spec.options().get(MirrorOptions.ON_RENAME_TABLE) == MirrorOptions.Refusal.FAIL) {
      throw new DeltaException(
          "Cannot mirror into %s: %s was renamed to %s, whose rows would go to another table. Lead both to one with '%s' = '%s=%s', or set '%s' = 'ignore'."
              .formatted(
                  spec,
                  from,
                  to,
                  MirrorOptions.RENAME.key(),
                  to,
                  naming.target(from),
                  MirrorOptions.ON_RENAME_TABLE.key()));
    }
  }

  private Location locationOf(@Nullable SourceTable source) {
    MirroredTable table = source == null ? null : tables.get(keyOf(naming.target(source)));
    return table != null && table.exists() ? table.handle().root() : spec.table().root();
  }

  /** Spells an event for a dead letter, much as Debezium would. The record itself is gone. */
  private static String describe(ChangeEvent.OfTable event) {
    String before = null;
    String after = null;
    if (event instanceof ChangeEvent.JsonRow row) {
      before = row.before();
      after = row.after();
    } else if (event instanceof ChangeEvent.Row row) {
      RowType type = ColumnTypes.rowType(row.schema().columns());
      before = row.before() == null ? null : RowText.of(row.before(), type);
      after = row.after() == null ? null : RowText.of(row.after(), type);
    } else {
      return event.getClass().getSimpleName() + " of " + event.table();
    }
    return "{\"table\":%s,\"before\":%s,\"after\":%s}"
        .formatted(JsonRows.format(event.table().toString()), before, after);
  }

  private static String keyOf(ObjectName name) {
    return name.toString().toLowerCase(Locale.ROOT);
  }

  byte[] save() {
    Wire.Out out = new Wire.Out().tag(STATE_VERSION).count(tables.size());
    tables.values().forEach(table -> table.save(out));
    Set<byte[]> definitions = Collections.newSetFromMap(new IdentityHashMap<>());
    List<byte[]> inOrder =
        gate.held()
            .map(held -> events.decode(held).definition())
            .filter(definition -> definition != null && definitions.add(definition))
            .toList();
    out.count(inOrder.size());
    inOrder.forEach(out::bytes);
    gate.save(out);
    return out.take();
  }

  void restore(byte[] state) throws IOException {
    Wire.In in = new Wire.In(state);
    int version = in.tag();
    if (version != STATE_VERSION) {
      throw new IOException(
          "The mirroring sink's state has format version %d, which a later flink-delta wrote. Restore it with that release."
              .formatted(version));
    }
    for (int left = in.count(); left > 0; left--) {
      MirroredTable table = MirroredTable.restore(spec, in);
      tables.put(keyOf(table.name), table);
    }
    for (int left = in.count(); left > 0; left--) {
      events.decode(in.present());
    }
    gate.restore(in);
  }
}
