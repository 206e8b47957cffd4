package dev.flinkdelta.e2e.harness;

import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** TPC-H's lineitem table as a CSV file, which Flink and Spark can each read for themselves. */
public final class Lineitem {
  public static final String COLUMNS =
      """
      l_orderkey BIGINT, l_partkey BIGINT, l_suppkey BIGINT, l_linenumber INT,
      l_quantity DECIMAL(12, 2), l_extendedprice DECIMAL(12, 2), l_discount DECIMAL(12, 2),
      l_tax DECIMAL(12, 2), l_returnflag STRING, l_linestatus STRING, l_shipdate DATE,
      l_commitdate DATE, l_receiptdate DATE, l_shipinstruct STRING, l_shipmode STRING,
      l_comment STRING""";

  private Lineitem() {}

  /** Writes the table at a scale, where 1 is six million rows, and returns the number of rows. */
  public static int writeCsv(Path file, double scale) throws IOException {
    List<String> lines = new ArrayList<>();
    for (LineItem item : new LineItemGenerator(scale, 1, 1)) {
      String fields = item.toLine();
      lines.add('"' + fields.substring(0, fields.length() - 1).replace("|", "\",\"") + '"');
    }
    Files.write(file, lines);
    return lines.size();
  }

  /** Returns the Flink statement that declares the file as the table {@code csv}. */
  public static String flinkTable(Path file) {
    return "CREATE TEMPORARY TABLE csv (%s) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s')"
        .formatted(COLUMNS, file);
  }

  /** Returns the rows that Spark parses from the file, with no Delta table in between. */
  public static List<String> readInSpark(Path file) {
    return Spark.sql(
        "CREATE TEMPORARY VIEW csv (%s) USING csv OPTIONS (path '%s')".formatted(COLUMNS, file),
        "SELECT * FROM csv");
  }
}
