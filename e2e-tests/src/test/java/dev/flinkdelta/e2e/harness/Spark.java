package dev.flinkdelta.e2e.harness;

import java.nio.file.Path;
import java.util.List;

/** Spark with Delta, in UTC. Rows come back as the JSON lines that {@link Flink} gives too. */
public final class Spark {
  private Spark() {}

  /** Runs statements in a new session, so that SET does not leak, and returns the last's rows. */
  public static List<String> sql(String... statements) {
    return Engines.call("spark.sql", List.of(statements));
  }

  /** Returns the name of the table at a path, in Spark's SQL and in ours. */
  public static String name(Path table) {
    return "delta.`" + table.toAbsolutePath() + "`";
  }

  public static List<String> read(Path table) {
    return sql("SELECT * FROM " + name(table));
  }

  public static List<String> read(Path table, long version) {
    return sql("SELECT * FROM " + name(table) + " VERSION AS OF " + version);
  }

  /** Returns each column as DDL, such as {@code id BIGINT NOT NULL COMMENT 'key'}. */
  public static List<String> schema(Path table) {
    return Engines.call("spark.schema", List.of("SELECT * FROM " + name(table)));
  }

  /** Returns the data files that Spark cannot skip for a condition. */
  public static List<String> filesRead(Path table, String condition) {
    return Engines.call(
        "spark.files", List.of("SELECT * FROM " + name(table) + " WHERE " + condition));
  }
}
