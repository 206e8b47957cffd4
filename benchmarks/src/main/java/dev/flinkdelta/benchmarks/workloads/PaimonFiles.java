package dev.flinkdelta.benchmarks.workloads;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.format.SimpleColStats;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.stats.SimpleStatsConverter;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataTypes;

/** The files of {@link Plan} in a Paimon table. */
final class PaimonFiles {
  private static final Identifier NAME = Identifier.create("db", "t");
  private static final Schema SCHEMA =
      Schema.newBuilder()
          .column("id", DataTypes.BIGINT())
          .column("user_name", DataTypes.STRING())
          .column("score", DataTypes.DOUBLE())
          .column("dt", DataTypes.DATE())
          .partitionKeys("dt")
          .option("write-only", "true")
          .build();

  private final Catalog catalog;

  PaimonFiles(String location) {
    // With its cache, a second opening of the table would read almost nothing.
    catalog =
        CatalogFactory.createCatalog(
            CatalogContext.create(
                Options.fromMap(Map.of("warehouse", location, "cache-enabled", "false"))));
  }

  /** Commits the files, of which each commit's must share a partition. */
  @SuppressWarnings("try") // Paimon declares that closing throws any Exception.
  void write(long files, int filesPerCommit) throws Exception {
    catalog.createDatabase(NAME.getDatabaseName(), false);
    catalog.createTable(NAME, SCHEMA, false);
    try (StreamTableCommit commit = catalog.getTable(NAME).newStreamWriteBuilder().newCommit()) {
      for (long first = 0; first < files; first += filesPerCommit) {
        List<DataFileMeta> added =
            LongStream.range(first, first + filesPerCommit).mapToObj(PaimonFiles::file).toList();
        commit.commit(
            first,
            List.of(
                new CommitMessageImpl(
                    BinaryRow.singleColumn(Plan.day(first)),
                    0,
                    -1,
                    new DataIncrement(added, List.of(), List.of()),
                    CompactIncrement.emptyIncrement())));
      }
    }
  }

  private static DataFileMeta file(long number) {
    List<Object> minima = Plan.minima(number);
    List<Object> maxima = Plan.maxima(number);
    SimpleColStats[] stats = new SimpleColStats[minima.size() + 1];
    for (int i = 0; i < minima.size(); i++) {
      stats[i] = new SimpleColStats(internal(minima.get(i)), internal(maxima.get(i)), 0L);
    }
    stats[minima.size()] = new SimpleColStats(Plan.day(number), Plan.day(number), 0L);
    return DataFileMeta.forAppend(
        "data-" + UUID.randomUUID() + "-0.parquet",
        Plan.FIRST_SIZE + number,
        Plan.ROWS_PER_FILE,
        new SimpleStatsConverter(SCHEMA.rowType()).toBinaryAllMode(stats),
        number,
        number,
        0,
        List.of(),
        null,
        FileSource.APPEND,
        null,
        null,
        null,
        null);
  }

  private static Object internal(Object value) {
    return value instanceof String text ? BinaryString.fromString(text) : value;
  }

  long count(long id) throws Exception {
    Table table = catalog.getTable(NAME);
    ReadBuilder read = table.newReadBuilder();
    if (id != Plan.ALL) {
      read = read.withFilter(new PredicateBuilder(table.rowType()).equal(0, id));
    }
    return read.newScan().plan().splits().stream()
        .flatMap(split -> ((DataSplit) split).dataFiles().stream())
        .filter(file -> file.fileSize() > 0)
        .count();
  }
}
