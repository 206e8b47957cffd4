package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.upsert.UpsertWriter;
import java.io.IOException;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Checks changes against a table's rules, and writes them as upserts. */
final class KeyedWriter implements TableWriter<RowData> {
  private final TableRef table;
  private final WriteBasis basis;
  private final RowEnforcer enforcer;
  private final UpsertWriter upserts;

  KeyedWriter(
      WriterContext context,
      TableRef table,
      WriteBasis basis,
      RowEnforcer enforcer,
      RowType input,
      UpsertKey key)
      throws IOException {
    this.table = table;
    this.basis = basis;
    this.enforcer = enforcer;
    String codec = context.spec().tuning(TableProperties.CODEC, basis.metadata());
    Metadata metadata = basis.metadata().withProperty(TableProperties.CODEC.key(), codec);
    long bytes = context.spec().options().get(DeltaOptions.SINK_BUFFER_SIZE).getBytes();
    WriteOptions options = context.writeOptions(metadata);
    UpsertWriter.Target target =
        new UpsertWriter.Target(
            table,
            basis.mode().appends() ? table.log().snapshotAt(basis.version()) : null,
            metadata,
            enforcer.outputType(),
            options,
            context.spec().zone());
    this.upserts =
        new UpsertWriter(
            target,
            input,
            key,
            bytes / 2,
            context.flink().getTaskInfo(),
            context.flink().metricGroup());
  }

  @Override
  public void write(RowData row) throws IOException {
    String problem = upserts.problem(row);
    if (problem != null) {
      throw new BadRowException(problem);
    }
    // A delete may hold nothing but its key, so the table's rules are not for it.
    boolean deletes =
        row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE;
    upserts.write(row, deletes ? null : enforcer.apply(row));
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
    UpsertWriter.Flushed flushed = upserts.flush();
    WriteResult result =
        new WriteResult(table.root(), basis, flushed.files(), flushed.attachments());
    if (!result.isEmpty() || (endOfInput && !basis.mode().appends())) {
      results.add(result);
    }
  }

  @Override
  public void close() throws IOException {
    upserts.close();
  }
}
