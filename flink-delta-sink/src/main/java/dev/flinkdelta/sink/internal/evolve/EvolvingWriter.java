package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.sink.internal.plan.SchemaAgreement;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.sink.internal.plan.WritePlanner;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.write.AppendWriter;
import dev.flinkdelta.sink.internal.write.TableWriter;
import dev.flinkdelta.sink.internal.write.WriterContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Writes records to one table, and grows its schema when one does not fit.
 *
 * <p>Growing closes the open files, which stay valid under the larger schema. The change travels
 * with the files that need it, and lands in their commit. A bad record changes nothing.
 */
final class EvolvingWriter<T, P> implements TableWriter<T> {

  private final WriterContext context;
  private final TableRef table;
  private final RecordFormat<T, P> format;
  private final RecordLimits limits;
  private final List<WriteResult> finished = new ArrayList<>();

  /** Null until there is a table. */
  private @Nullable Shape<P> shape;

  private boolean askedTheTable;

  private record Shape<P>(
      Snapshot seen, Metadata metadata, Function<P, RowData> converter, AppendWriter writer) {}

  EvolvingWriter(WriterContext context, TableRef table, RecordFormat<T, P> format) {
    this.context = context;
    this.table = table;
    this.format = format;
    this.limits = RecordLimits.of(context.spec().options());
    this.shape = table.log().latestIfExists().map(seen -> open(seen, seen.metadata())).orElse(null);
  }

  /** Refuses a table that records cannot be appended to. */
  static void check(SinkSpec spec, Snapshot table) {
    table.checkWritable();
    WritePlanner.checkDeclaration(spec, table);
    if (!PrimaryKeys.of(table.metadata()).isEmpty()) {
      throw new DeltaException(
          "Cannot append records to %s: it has a primary key, which they could repeat. Use forRowData or SQL, which upsert."
              .formatted(table));
    }
  }

  @Override
  public void write(T record) {
    if (record == null) {
      throw new BadRowException("the record is null");
    }
    P parsed = format.parse(record);
    Shape<P> current = shape == null ? create(parsed) : shape;
    RowData row;
    try {
      row = current.converter().apply(parsed);
    } catch (BadRowException misfit) {
      current = grow(current, parsed);
      row = current.converter().apply(parsed);
    }
    current.writer().write(row);
  }

  private Shape<P> create(P record) {
    Metadata definition =
        context
            .spec()
            .definition()
            .withSchema(format.schemaOf(record, StructType.of(), limits))
            .withProperty(WritePlanner.WIDEN_ON_DEMAND, "true");
    checkHolds(orBadRow(() -> MetadataChanges.prepare(table.root(), null, definition)), record);
    Snapshot created = TableCreation.loadOrCreate(table.log(), definition, context.retries());
    Shape<P> first = open(created, created.metadata());
    shape = first;
    return first;
  }

  private Shape<P> grow(Shape<P> current, P record) {
    if (askedTheTable) {
      // Someone may have altered the table to take such records, so the log is read for the first
      // one in each checkpoint. For later ones, this call rejects a bad record without that read.
      grown(current.metadata(), record);
    }
    askedTheTable = true;
    Snapshot latest = current.seen().log().advance(current.seen());
    Metadata agreed =
        SchemaAgreement.change(latest, context.plan().runId(), known -> grown(known, record));
    Shape<P> next = open(latest, agreed);
    current.writer().flush(false, finished);
    current.writer().close();
    shape = next;
    return next;
  }

  /** Returns metadata that holds a record, or refuses the record. */
  private Metadata grown(Metadata metadata, P record) {
    StructType needed = format.schemaOf(record, metadata.schema(), limits);
    Metadata merged = orBadRow(() -> WritePlanner.merge(context.spec(), table, metadata, needed));
    long columns = Types.allFields(merged.schema()).count();
    if (columns > Types.allFields(metadata.schema()).count()) {
      limits.checkColumns(columns);
    }
    checkHolds(merged, record);
    return merged;
  }

  private void checkHolds(Metadata metadata, P record) {
    RowEnforcer enforcer = enforcer(metadata);
    enforcer.apply(converter(metadata, enforcer).apply(record));
  }

  private static Metadata orBadRow(Supplier<Metadata> change) {
    try {
      return change.get();
    } catch (DeltaException e) {
      throw new BadRowException("its fields cannot be columns (" + e.getMessage() + ")");
    }
  }

  private Shape<P> open(Snapshot seen, Metadata metadata) {
    check(context.spec(), seen);
    RowEnforcer enforcer = enforcer(metadata);
    return new Shape<>(
        seen,
        metadata,
        converter(metadata, enforcer),
        new AppendWriter(context, table, WriteBasis.appendTo(seen).grownTo(metadata), enforcer));
  }

  private RowEnforcer enforcer(Metadata metadata) {
    return RowEnforcer.of(
        table, metadata, FlinkTypes.toFlink(metadata.schema()), context.spec().zone());
  }

  private Function<P, RowData> converter(Metadata metadata, RowEnforcer enforcer) {
    StructType schema = metadata.schema();
    return format.converter(schema, schema.names().stream().map(enforcer::defaultOf).toArray());
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) {
    results.addAll(finished);
    finished.clear();
    askedTheTable = false;
    if (shape != null) {
      shape.writer().flush(endOfInput, results);
    }
  }

  @Override
  public void close() {
    if (shape != null) {
      shape.writer().close();
    }
  }
}
