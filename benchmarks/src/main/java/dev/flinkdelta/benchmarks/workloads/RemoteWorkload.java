package dev.flinkdelta.benchmarks.workloads;

import dev.flinkdelta.benchmarks.data.Dataset;
import dev.flinkdelta.benchmarks.harness.Trial;
import dev.flinkdelta.benchmarks.harness.Workload;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.TableEnvironment;

/** A workload whose tables are on MinIO, with 30 ms added to each request that is measured. */
interface RemoteWorkload extends Workload {
  @Override
  default boolean needsObjectStore() {
    return true;
  }

  @Override
  default List<String> contenders() {
    return Lake.names(Lake.DELTA, Lake.ICEBERG, Lake.PAIMON);
  }

  @Override
  default int heapMegabytes() {
    return 2048;
  }

  /** Inserts rows with a streaming job that has a writer on each core. */
  static void write(Trial trial, String location, Lake.Shape shape, Dataset dataset, long rows)
      throws Exception {
    TableEnvironment env = Jobs.onEveryCore(Jobs.streaming(trial));
    Jobs.insert(env, table(trial, env, location, shape, dataset), Jobs.input(env, dataset, rows));
  }

  static String table(
      Trial trial, TableEnvironment env, String location, Lake.Shape shape, Dataset dataset) {
    Lake lake = Lake.of(trial.contender());
    return lake.table(
        env,
        "lake",
        location,
        lake == Lake.ICEBERG ? icebergCatalog(trial, location) : Map.of(),
        dataset.columns(),
        shape);
  }

  /**
   * Returns the options of a catalog that costs Iceberg no request. Its catalog of plain files
   * commits by a rename, which is slow and unsafe on S3.
   */
  static Map<String, String> icebergCatalog(Trial trial, String location) {
    Path database =
        trial.scratch().resolve(location.substring(location.lastIndexOf('/') + 1) + ".db");
    return Map.of(
        "catalog-impl",
        "org.apache.iceberg.jdbc.JdbcCatalog",
        "uri",
        "jdbc:sqlite:" + database,
        "jdbc.schema-version",
        "V1");
  }
}
