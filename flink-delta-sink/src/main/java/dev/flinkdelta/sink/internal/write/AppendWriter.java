package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** Checks rows against a table's rules, and writes them to new files. */
public final class AppendWriter implements TableWriter<RowData> {
  private final TableRef table;
  private final WriteBasis basis;
  private final RowEnforcer enforcer;
  private final TableFileWriter files;

  public AppendWriter(
      WriterContext context, TableRef table, WriteBasis basis, RowEnforcer enforcer) {
    this.table = table;
    this.basis = basis;
    this.enforcer = enforcer;
    this.files =
        context.fileWriter(
            table, basis.metadata(), enforcer.outputType(), context.writeOptions(basis.metadata()));
  }

  @Override
  public void write(RowData row) {
    store(row);
  }

  /** Writes a row, and returns it as it is stored. */
  RowData store(RowData row) {
    if (row.getRowKind() != RowKind.INSERT) {
      throw new DeltaException(
          "Cannot write to %s: the stream holds a row of kind %s, but without a primary key a table takes only inserts. Declare a primary key."
              .formatted(table, row.getRowKind()));
    }
    RowData stored = enforcer.apply(row);
    files.write(stored);
    return stored;
  }

  @Override
  public void flush(boolean endOfInput, List<WriteResult> results) {
    WriteResult result =
        new WriteResult(
            table.root(), basisWithMarks(), List.copyOf(files.finish().addFiles(true)), List.of());
    // An overwrite by no rows still empties the table.
    if (!result.isEmpty() || (endOfInput && !basis.mode().appends())) {
      results.add(result);
    }
  }

  /** Any other overwrite checks each commit since its basis, and must not commit marks itself. */
  private WriteBasis basisWithMarks() {
    return basis.mode().appends() || basis.change() == WriteBasis.SchemaChange.REPLACE
        ? basis.withMetadata(enforcer.identities().noteIn(basis.metadata()))
        : basis;
  }

  @Override
  public void close() {
    files.close();
  }
}
