package dev.flinkdelta.catalogs.internal.hivestyle;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A table or view as the catalog keeps it.
 *
 * @param type such as {@link #EXTERNAL} or {@link #VIEW}, or empty where Glue has none
 * @param partitionKeys the names of the columns that are kept apart from the others; they are read
 *     and never written
 */
public record StoredTable(
    String type,
    @Nullable String location,
    Map<String, String> parameters,
    Map<String, String> serdeParameters,
    List<StoredColumn> columns,
    List<String> partitionKeys,
    @Nullable String viewText) {
  public static final String EXTERNAL = "EXTERNAL_TABLE";
  public static final String VIEW = "VIRTUAL_VIEW";

  // Spark and Trino give a Delta table these, so that Hive does not read its files as plain
  // Parquet.
  public static final String SERDE = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe";
  public static final String INPUT_FORMAT = "org.apache.hadoop.mapred.SequenceFileInputFormat";
  public static final String OUTPUT_FORMAT =
      "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat";

  public StoredTable withColumns(List<StoredColumn> changed) {
    return new StoredTable(
        type, location, parameters, serdeParameters, changed, partitionKeys, viewText);
  }

  StoredTable withParameters(Map<String, String> changed) {
    return new StoredTable(
        type, location, changed, serdeParameters, columns, partitionKeys, viewText);
  }

  /** Compares without case, as engines spell these values in either. */
  boolean has(String parameter, String value) {
    return value.equalsIgnoreCase(parameters.get(parameter));
  }
}
