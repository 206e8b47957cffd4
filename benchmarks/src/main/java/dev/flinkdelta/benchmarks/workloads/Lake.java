package dev.flinkdelta.benchmarks.workloads;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogDescriptor;

/** Each contender's table, set up as its documentation advises: Parquet with zstd. */
enum Lake {
  BLACKHOLE,
  DELTA,
  ICEBERG,
  PAIMON,
  FILESYSTEM;

  /** If it divided the checkpoint interval, a whole run would keep the luck of its first poll. */
  private static final String POLL_MILLIS = "97";

  /** The shapes of table. The key is {@code id}, and the partition column {@code country}. */
  enum Shape {
    PLAIN,
    PARTITIONED,
    /** A plain Delta table that a job with a key may write to later. */
    UPSERTABLE,
    /** A plain table with Bloom filters for the id. */
    BLOOM,
    KEYED,
    /** A keyed table whose changes a stream reads, with both halves of each update. */
    CHANGELOG
  }

  static Lake of(String contender) {
    return valueOf(contender.replaceFirst("-.*", "").toUpperCase(Locale.ROOT));
  }

  static List<String> names(Lake... lakes) {
    return Stream.of(lakes).map(lake -> lake.name().toLowerCase(Locale.ROOT)).toList();
  }

  /** Declares the table in a folder, creating it if need be, and returns its name. */
  String table(TableEnvironment env, Path folder, String columns, Shape shape) {
    return table(env, "lake", folder.toString(), Map.of(), columns, shape);
  }

  /**
   * Declares a table at any location.
   *
   * @param name that of the table, or of the catalog for a lake that needs one
   * @param catalogOptions none for a catalog of plain files
   */
  String table(
      TableEnvironment env,
      String name,
      String location,
      Map<String, String> catalogOptions,
      String columns,
      Shape shape) {
    String table = name;
    if (this == ICEBERG || this == PAIMON) {
      Configuration options = Configuration.fromMap(catalogOptions);
      options.setString("type", name().toLowerCase(Locale.ROOT));
      options.setString("warehouse", location);
      if (this == ICEBERG && catalogOptions.isEmpty()) {
        options.setString("catalog-type", "hadoop");
      }
      env.createCatalog(name, CatalogDescriptor.of(name, options));
      env.executeSql("CREATE DATABASE IF NOT EXISTS " + name + ".db");
      table = name + ".db.t";
    }
    env.executeSql(
        "CREATE TABLE IF NOT EXISTS %s (%s%s) %s WITH (%s)"
            .formatted(
                table,
                columns,
                shape == Shape.KEYED || shape == Shape.CHANGELOG
                    ? ", PRIMARY KEY (id) NOT ENFORCED"
                    : "",
                shape == Shape.PARTITIONED && this != BLACKHOLE ? "PARTITIONED BY (country)" : "",
                options(location, shape)));
    return table;
  }

  private String options(String folder, Shape shape) {
    return switch (this) {
      case BLACKHOLE -> "'connector' = 'blackhole'";
      case DELTA ->
          "'connector' = 'delta', 'delta.parquet.compression.codec' = 'zstd', 'table-path' = "
              + quote(folder)
              + (shape == Shape.CHANGELOG ? ", 'scan.changelog' = 'true'" : "")
              + (shape == Shape.UPSERTABLE ? ", 'delta.enableDeletionVectors' = 'true'" : "")
              + (shape == Shape.BLOOM ? ", 'parquet.bloom.filter.columns' = 'id'" : "");
      case ICEBERG ->
          "'write.parquet.compression-codec' = 'zstd'"
              + (shape == Shape.BLOOM
                  ? ", 'write.parquet.bloom-filter-enabled.column.id' = 'true'"
                  : "")
              + (shape == Shape.KEYED ? ", 'write.upsert.enabled' = 'true'" : "");
      case PAIMON ->
          "'file.format' = 'parquet', 'file.compression' = 'zstd', 'scan.infer-parallelism' = 'false', "
              + (shape == Shape.BLOOM
                  ? "'file-index.bloom-filter.columns' = 'id', 'file-index.bloom-filter.id.items' = '2000000', 'file-index.bloom-filter.id.fpp' = '0.01', "
                  : "")
              + paimonUpkeep(shape);
      case FILESYSTEM ->
          "'connector' = 'filesystem', 'format' = 'parquet', 'parquet.compression' = 'ZSTD', "
              + "'parquet.write.int64.timestamp' = 'true', 'parquet.timestamp.time.unit' = 'micros', "
              + "'parquet.utc-timezone' = 'true', 'path' = "
              + quote(folder);
    };
  }

  private static String paimonUpkeep(Shape shape) {
    return switch (shape) {
      case KEYED -> "'bucket' = '" + Jobs.CORES + "', 'deletion-vectors.enabled' = 'true'";
      // This gives readers each change soonest, since they wait for no compaction.
      case CHANGELOG -> "'bucket' = '1', 'changelog-producer' = 'input'";
      // The others do not compact while they append either.
      default -> "'write-only' = 'true'";
    };
  }

  /** Returns the hint that makes a query follow the table, looking for news at the same pace. */
  String tailHint() {
    String options =
        switch (this) {
          case DELTA -> "'updateCheckIntervalMillis' = '" + POLL_MILLIS + "'";
          case ICEBERG ->
              "'streaming' = 'true', 'starting-strategy' = 'TABLE_SCAN_THEN_INCREMENTAL', 'monitor-interval' = '"
                  + POLL_MILLIS
                  + "ms'";
          case PAIMON -> "'continuous.discovery-interval' = '" + POLL_MILLIS + "ms'";
          case FILESYSTEM -> "'source.monitor-interval' = '" + POLL_MILLIS + "ms'";
          case BLACKHOLE -> throw new IllegalArgumentException("Blackhole has no rows");
        };
    return "/*+ OPTIONS(" + options + ") */";
  }

  /** Returns the sizes of the data files under a folder. */
  static List<Long> dataFileSizes(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(path -> path.getFileName().toString().matches("part-.*|[^.].*\\.parquet"))
          .filter(path -> !path.toString().contains("_delta_log"))
          .map(path -> path.toFile().length())
          .toList();
    }
  }

  /** Returns the size of the files under a folder that have some names. */
  static long bytes(Path folder, Predicate<String> named) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(
              path -> Files.isRegularFile(path) && named.test(path.getFileName().toString()))
          .mapToLong(path -> path.toFile().length())
          .sum();
    }
  }

  static String quote(Object folder) {
    return "'" + folder.toString().replace("'", "''") + "'";
  }
}
