package dev.flinkdelta.sink.internal.mirror;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.enforce.RowText;
import dev.flinkdelta.sink.internal.plan.JobKey;
import dev.flinkdelta.sink.internal.plan.Revisions;
import dev.flinkdelta.sink.internal.state.Route;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteMode;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.write.RowWriter;
import dev.flinkdelta.sink.internal.write.SharedMemory;
import dev.flinkdelta.sink.internal.write.TableWriter;
import dev.flinkdelta.sink.internal.write.WriterContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.IOUtils;

/** Writes one subtask's share of all tables, under the shapes that the sequencer has decided. */
final class MirrorWriter implements TableWriter<byte[]> {
  private final WriterContext context;
  private final boolean positions;
  private final SharedMemory memory;
  private final Map<ObjectName, Open> tables = new LinkedHashMap<>();
  private final Map<Long, Open> byShape = new HashMap<>();

  /** The results that have no files. */
  private final List<WriteResult> notices = new ArrayList<>();

  private record Open(long shape, RowType type, RowWriter rows) {}

  MirrorWriter(WriterContext context, boolean positions) {
    this.context = context;
    this.positions = positions;
    this.memory = new SharedMemory(context.budget());
  }

  @Override
  public void write(byte[] message) throws IOException {
    Wire.In in = new Wire.In(message);
    in.skip(Integer.BYTES);
    int tag = in.tag();
    if (tag == WriterMessages.LATE_UPSERT || tag == WriterMessages.ORDERED_DELETE) {
      in.skip(in.count());
      in.skip(in.count());
    }
    switch (tag) {
      case WriterMessages.UPSERT, WriterMessages.LATE_UPSERT -> write(in, RowKind.INSERT);
      case WriterMessages.DELETE, WriterMessages.ORDERED_DELETE -> write(in, RowKind.DELETE);
      case WriterMessages.SHAPE -> notices.add(shape(in));
      case WriterMessages.TORN ->
          notices.add(
              notice(
                  context.spec().table(),
                  new WriteBasis(
                      0,
                      context.spec().definition(),
                      WriteBasis.SchemaChange.NONE,
                      WriteMode.APPEND),
                  new Route.Torn()));
      case WriterMessages.REJECTED ->
          context.badRows().reject(Location.parse(in.name()), in.name(), in::name);
      default -> throw new IllegalArgumentException("Unknown message " + tag);
    }
  }

  private void write(Wire.In in, RowKind kind) throws IOException {
    if (memory.hasShrunk()) {
      for (Open each : tables.values()) {
        each.rows().trim();
      }
    }
    long digest = in.number();
    int description = in.count();
    Open known = byShape.get(digest);
    if (known != null) {
      in.skip(description);
    }
    Open table = known != null ? known : open(digest, TableShape.Description.read(in));
    byte[] unchanged = kind == RowKind.DELETE ? null : in.present();
    RowData row = requireNonNull(in.row(table.type().getFieldCount()));
    row.setRowKind(kind);
    try {
      if (unchanged == null || unchanged.length == 0) {
        table.rows().write(row);
      } else {
        table.rows().write(row, BitSet.valueOf(unchanged));
      }
    } catch (BadRowException e) {
      context
          .badRows()
          .reject(table.rows().table().root(), e.reason(), () -> RowText.of(row, table.type()));
    }
  }

  private WriteResult shape(Wire.In in) throws IOException {
    long digest = in.number();
    in.count();
    TableShape.Description shape = TableShape.Description.read(in);
    Snapshot latest = latest(shape.name());
    Route.Erasure erasure =
        in.hasMore() ? new Route.Erasure(in.text(), in.text(), in.tag() == 1) : null;
    return notice(
        latest.table(), basis(latest, digest, shape), new Route.Table(shape.name(), erasure));
  }

  private static WriteResult notice(TableRef table, WriteBasis basis, Route route) {
    return new WriteResult(table.root(), basis, List.of(), List.of(), route);
  }

  private Open open(long digest, TableShape.Description shape) throws IOException {
    Snapshot latest = latest(shape.name());
    WriteBasis basis = basis(latest, digest, shape);
    Open former = tables.get(shape.name());
    RowWriter rows = former == null ? new RowWriter(context) : former.rows();
    Open table = new Open(digest, ColumnTypes.rowType(basis.metadata().schema()), rows);
    if (former != null) {
      byShape.remove(former.shape());
    }
    tables.put(shape.name(), table);
    byShape.put(digest, table);

    rows.open(
        latest.table(),
        basis,
        RowEnforcer.of(latest.table(), basis.metadata(), table.type(), context.spec().zone()),
        table.type(),
        JobKey.ofMirrored(
            latest.table(), basis.metadata(), positions ? Revisions.POSITION_COLUMN : null));
    return table;
  }

  private Snapshot latest(ObjectName name) {
    return context
        .spec()
        .requireCatalog()
        .find(name)
        .orElseThrow(
            () ->
                new DeltaException(
                    "Cannot mirror into %s: it was dropped while the job wrote it. Start the job again without its state."
                        .formatted(name)))
        .log()
        .latest();
  }

  private static WriteBasis basis(Snapshot latest, long digest, TableShape.Description shape)
      throws IOException {
    Metadata metadata = TableShape.find(latest, digest, shape.version());
    // The commit brings the table up to the newest revision. No result adds columns by itself.
    return new WriteBasis(
        latest.version(), metadata, WriteBasis.SchemaChange.NONE, WriteMode.APPEND);
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
    for (Map.Entry<ObjectName, Open> table : tables.entrySet()) {
      List<WriteResult> own = new ArrayList<>();
      table.getValue().rows().flush(endOfInput, own);
      own.forEach(result -> results.add(result.routedTo(table.getKey())));
    }
    results.addAll(notices);
    notices.clear();
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(tables.values().stream().map(Open::rows).toList());
  }
}
