package dev.flinkdelta.benchmarks.workloads;

import static org.apache.iceberg.types.Types.NestedField.optional;

import dev.flinkdelta.benchmarks.harness.Trial;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** The files of {@link Plan} in an Iceberg table. */
final class IcebergFiles {
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.LongType.get()),
          optional(2, "user_name", Types.StringType.get()),
          optional(3, "score", Types.DoubleType.get()),
          optional(4, "dt", Types.DateType.get()));

  private final Catalog catalog;

  IcebergFiles(Trial trial, String location) {
    Map<String, String> options = new HashMap<>(RemoteWorkload.icebergCatalog(trial, location));
    options.put("warehouse", location);
    catalog = CatalogUtil.buildIcebergCatalog("lake", options, new Configuration());
  }

  /** Commits as Flink's sink does, which merges manifests now and then. */
  void write(long files, int filesPerCommit) {
    Table table =
        catalog.createTable(NAME, SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("dt").build());
    for (long first = 0; first < files; first += filesPerCommit) {
      AppendFiles append = table.newAppend();
      for (long number = first; number < first + filesPerCommit; number++) {
        String partition = "dt=" + LocalDate.ofEpochDay(Plan.day(number));
        long rows = Plan.ROWS_PER_FILE;
        append.appendFile(
            DataFiles.builder(table.spec())
                .withPath(
                    table.location() + "/data/" + partition + "/" + UUID.randomUUID() + ".parquet")
                .withPartitionPath(partition)
                .withFileSizeInBytes(Plan.FIRST_SIZE + number)
                .withMetrics(
                    new Metrics(
                        rows,
                        null,
                        Map.of(1, rows, 2, rows, 3, rows),
                        Map.of(1, 0L, 2, 0L, 3, 0L),
                        null,
                        bounds(Plan.minima(number)),
                        bounds(Plan.maxima(number))))
                .build());
      }
      append.commit();
    }
  }

  private static Map<Integer, ByteBuffer> bounds(List<Object> values) {
    Map<Integer, ByteBuffer> bounds = new HashMap<>();
    for (int id = 1; id <= values.size(); id++) {
      bounds.put(id, Conversions.toByteBuffer(SCHEMA.findType(id), values.get(id - 1)));
    }
    return bounds;
  }

  long count(long id) throws IOException {
    TableScan scan = catalog.loadTable(NAME).newScan();
    long count = 0;
    try (var tasks =
        (id == Plan.ALL ? scan : scan.filter(Expressions.equal("id", id))).planFiles()) {
      for (var task : tasks) {
        count += task.file().fileSizeInBytes() > 0 ? 1 : 0;
      }
    }
    return count;
  }
}
