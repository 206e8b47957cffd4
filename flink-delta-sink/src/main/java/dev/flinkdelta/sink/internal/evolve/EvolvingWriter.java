package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.IdentityValues;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.internal.plan.SchemaAgreement;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.plan.TableCreation;
import dev.flinkdelta.sink.internal.plan.WritePlanner;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.write.RowWriter;
import dev.flinkdelta.sink.internal.write.TableWriter;
import dev.flinkdelta.sink.internal.write.WriterContext;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Appends or upserts records to one table, and grows its schema when one does not fit.
 *
 * <p>Growing closes the open files, which stay valid under the larger schema. The change travels
 * with the files that need it, and lands in their commit. A bad record changes nothing.
 */
final class EvolvingWriter<T, P> implements TableWriter<T> {
  private final WriterContext context;
  private final TableRef table;
  private final RecordFormat<T, P> format;
  private final RecordTables<P> tables;
  private final RowWriter rows;

  /** Null until there is a table. */
  private @Nullable Shape<P> shape;

  /** Outlives a change of the schema, so that the reserved values are not given up. */
  private @Nullable IdentityValues identities;

  private boolean askedTheTable;

  private record Shape<P>(Snapshot seen, Metadata metadata, Function<P, RowData> converter) {}

  EvolvingWriter(WriterContext context, TableRef table, RecordFormat<T, P> format)
      throws IOException {
    this.context = context;
    this.table = table;
    this.format = format;
    this.tables = new RecordTables<>(context.spec(), table, format);
    this.rows = new RowWriter(context);
    Snapshot seen = table.log().latestIfExists().orElse(null);
    if (seen != null) {
      open(seen, seen.metadata());
    }
  }

  /** Refuses a table that records cannot be written to. */
  static void check(SinkSpec spec, Snapshot table) {
    table.checkWritable();
    WritePlanner.checkDeclaration(spec, table);
  }

  @Override
  public void write(T record) throws IOException {
    P parsed = RecordInput.parse(format, record);
    Shape<P> current = shape == null ? create(parsed) : shape;
    RowData row;
    try {
      row = current.converter().apply(parsed);
    } catch (BadRowException misfit) {
      row = grow(current, parsed).converter().apply(parsed);
    }
    rows.write(row);
  }

  private Shape<P> create(P record) throws IOException {
    Snapshot created =
        TableCreation.loadOrCreate(table.log(), tables.definition(record), context.retries());
    return open(created, created.metadata());
  }

  private Shape<P> grow(Shape<P> current, P record) throws IOException {
    UpsertKey key = context.plan().key();
    List<String> compared =
        key == null
            ? List.of()
            : Stream.concat(key.columns().stream(), key.ordering().stream()).toList();
    if (askedTheTable) {
      // Someone may have altered the table to take such records, so the log is read for the first
      // one in each checkpoint. For later ones, this call rejects a bad record without that read.
      tables.grown(current.metadata(), record, compared);
    }
    askedTheTable = true;
    Snapshot latest = current.seen().log().advance(current.seen());
    return open(
        latest,
        SchemaAgreement.change(
            latest, context.plan().runId(), known -> tables.grown(known, record, compared)));
  }

  private Shape<P> open(Snapshot seen, Metadata metadata) throws IOException {
    check(context.spec(), seen);
    UpsertKey key = context.plan().key();
    if (key == null && !PrimaryKeys.of(metadata).isEmpty()) {
      throw new DeltaException(
          "Cannot append records to %s: it has a primary key, which this job was not planned for and could repeat. Submit the job again, so that it upserts."
              .formatted(seen));
    }
    WriteBasis basis = WriteBasis.appendTo(seen).grownTo(metadata);
    if (identities == null) {
      identities = context.identities(table, basis);
    }
    RowEnforcer enforcer = tables.enforcer(metadata, identities);
    rows.open(table, basis, enforcer, FlinkTypes.toFlink(metadata.schema()), key);
    Shape<P> opened = new Shape<>(seen, metadata, tables.converter(metadata, enforcer));
    shape = opened;
    return opened;
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
    askedTheTable = false;
    rows.flush(endOfInput, results);
  }

  @Override
  public void trim() throws IOException {
    rows.trim();
  }

  @Override
  public void close() {
    rows.close();
  }
}
