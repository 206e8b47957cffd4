package dev.flinkdelta.table.internal.system;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import java.time.Instant;
import java.util.function.Consumer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** One row for each live data file. */
record FilesTable() implements SystemTable {
  private static final DataType TYPE =
      TypeSyntax.parse(
          "ROW<path STRING, partitionValues MAP<STRING, STRING>, sizeInBytes BIGINT,"
              + " numRows BIGINT, numDeletedRows BIGINT, modificationTime TIMESTAMP_LTZ(3),"
              + " stats STRING>");

  @Override
  public DataType rowType() {
    return TYPE;
  }

  @Override
  public void scan(Snapshot snapshot, Consumer<Row> rows) {
    StructType partitions = snapshot.metadata().partitionSchema();
    snapshot
        .files()
        .drain(
            file -> {
              FileTotals totals = new FileTotals();
              totals.add(file);
              rows.accept(
                  Row.of(
                      snapshot.table().root().resolve(file.path()).toString(),
                      PartitionsTable.valuesOf(file, partitions),
                      file.size(),
                      totals.liveRows(),
                      totals.deletedRows,
                      Instant.ofEpochMilli(file.modificationTime()),
                      file.stats()));
            });
  }
}
