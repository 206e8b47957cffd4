package dev.flinkdelta.table.internal.system;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import java.time.Instant;
import java.util.function.Consumer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/**
 * One row about the table as a whole: Spark's columns, then the version, the row count, the
 * watermark and the clustering columns.
 */
public record DetailTable() implements SystemTable {
  private static final DataType TYPE =
      TypeSyntax.parse(
          "ROW<format STRING, id STRING, name STRING, description STRING, location STRING,"
              + " createdAt TIMESTAMP_LTZ(3), lastModified TIMESTAMP_LTZ(3),"
              + " partitionColumns ARRAY<STRING>, numFiles BIGINT, sizeInBytes BIGINT,"
              + " properties MAP<STRING, STRING>, minReaderVersion INT, minWriterVersion INT,"
              + " tableFeatures ARRAY<STRING>, version BIGINT, numRows BIGINT,"
              + " `watermark` TIMESTAMP_LTZ(3), clusteringColumns ARRAY<STRING>>");

  @Override
  public DataType rowType() {
    return TYPE;
  }

  @Override
  public void scan(Snapshot snapshot, Consumer<Row> rows) {
    FileTotals totals = new FileTotals();
    snapshot.files().drain(totals::add);
    Metadata metadata = snapshot.metadata();
    Long created = metadata.createdTime();
    rows.accept(
        Row.of(
            "delta",
            metadata.id(),
            metadata.name(),
            metadata.description(),
            snapshot.table().toString(),
            created == null ? null : Instant.ofEpochMilli(created),
            Instant.ofEpochMilli(snapshot.timestamp()),
            metadata.partitionColumns().toArray(String[]::new),
            totals.files,
            totals.bytes,
            metadata.configuration(),
            snapshot.protocol().minReaderVersion(),
            snapshot.protocol().minWriterVersion(),
            Protocols.features(snapshot.protocol()).toArray(String[]::new),
            snapshot.version(),
            totals.liveRows(),
            Watermarks.of(snapshot).completeUntil(),
            ClusterBy.columns(metadata).stream().map(ColumnPath::quoted).toArray(String[]::new)));
  }
}
