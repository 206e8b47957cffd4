package dev.flinkdelta.sink.testing;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.LogBackend;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.read.DataFileReader;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.read.ReadPlan;
import dev.flinkdelta.format.internal.read.RowBatch;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.RowText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;

/** A table as another engine sees and changes it. */
public record Table(String path, LogBackend backend) {
  public Table(String path) {
    this(path, TableRef.of(path).backend());
  }

  public static Table in(Path folder) {
    return new Table(folder.resolve("table").toString());
  }

  public DeltaLog log() {
    return TableRef.of(path).withBackend(backend).log();
  }

  public Snapshot latest() {
    return log().latest();
  }

  public long version() {
    return log().latestIfExists().map(Snapshot::version).orElse(-1L);
  }

  public List<AddFile> files() {
    return latest().files().toList();
  }

  public Table create(StructType schema, List<String> partitions, Map<String, String> properties) {
    Transaction.create(log(), Metadata.create(schema, partitions, properties)).commit();
    return this;
  }

  public void alter(UnaryOperator<Metadata> change) {
    Snapshot latest = latest();
    Transaction.on(latest).metadata(change.apply(latest.metadata())).commit();
  }

  public void drop() throws IOException {
    log().table().storage().deleteRecursively(log().table().root());
  }

  public List<RowData> rows() {
    return version() < 0 ? new ArrayList<>() : rows(latest());
  }

  public static List<RowData> rows(Snapshot latest) {
    List<RowData> rows = new ArrayList<>();
    RowType type = FlinkTypes.toFlink(latest.schema());
    ReadPlan plan = new ReadPlan(latest.metadata(), ReadColumn.allOf(type), Predicate.TRUE);
    for (AddFile file : latest.files().toList()) {
      try (DataFileReader reader = plan.file(latest.table(), file).open()) {
        for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
          for (int i = 0; i < batch.size(); i++) {
            rows.add(batch.row(i));
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return rows;
  }

  /** Returns how many columns of each local file have a Bloom filter, as parquet-java sees it. */
  public List<Long> bloomFilterCounts() throws IOException {
    List<Long> counts = new ArrayList<>();
    for (AddFile file : files()) {
      Path local = Path.of(log().table().root().resolve(file.path()).path());
      try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(local))) {
        counts.add(
            reader.getRowGroups().get(0).getColumns().stream()
                .filter(column -> column.getBloomFilterOffset() > 0)
                .count());
      }
    }
    return counts;
  }

  /** Returns the first column, a BIGINT, in order. */
  public List<Long> ids() {
    return rows().stream().map(row -> row.getLong(0)).sorted().toList();
  }

  /** Returns the rows as JSON with single quotes. */
  public List<String> json() {
    RowType type = FlinkTypes.toFlink(latest().schema());
    return rows().stream().map(row -> RowText.of(row, type).replace('"', '\'')).toList();
  }

  /** Returns a STRING column. */
  public List<String> column(String name) {
    int index = latest().schema().indexOf(name);
    return rows().stream().map(row -> row.getString(index).toString()).toList();
  }
}
