package dev.flinkdelta.metastores;

import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Server;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Runs statements in a Spark that has Delta and a Hive metastore, in a process of its own. */
final class HiveSpark {
  /** Java compiles this when it starts, so Spark stays off the tests' class path. */
  private static final String PROGRAM =
      """
      public class Statements {
        public static void main(String[] statements) throws Exception {
          var spark = org.apache.spark.sql.SparkSession.builder().enableHiveSupport().getOrCreate();
          var answers = new java.util.ArrayList<String>();
          for (String statement : statements) {
            try {
              answers.add(spark.sql(statement).collectAsList().toString());
            } catch (Exception e) {
              answers.add("failed: " + e.toString().replaceAll("\\\\s+", " "));
            }
          }
          java.nio.file.Files.write(java.nio.file.Path.of("answers"), answers);
          System.exit(0);
        }
      }
      """;

  private HiveSpark() {}

  /** Returns each statement's rows, or its error after the word "failed". */
  static List<String> run(int metastorePort, String... statements)
      throws IOException, InterruptedException {
    Path folder = Servers.folder("spark");
    List<String> arguments = new ArrayList<>();
    Stream.of("java.lang", "java.lang.invoke", "java.net", "java.nio", "java.util", "sun.nio.ch")
        .forEach(opened -> arguments.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED"));
    Stream.of(
            "master=local[1]",
            "driver.host=127.0.0.1",
            "driver.bindAddress=127.0.0.1",
            "ui.enabled=false",
            "hadoop.hive.metastore.uris=thrift://127.0.0.1:" + metastorePort,
            "sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
            "sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
            "sql.shuffle.partitions=1",
            "sql.codegen.wholeStage=false",
            "databricks.delta.snapshotPartitions=1")
        .forEach(setting -> arguments.add("-Dspark." + setting));
    arguments.addAll(List.of("-cp", Tools.path("spark-hive/lib") + "/*"));
    arguments.add(Files.writeString(folder.resolve("Statements.java"), PROGRAM).toString());
    arguments.addAll(List.of(statements));
    Map<String, String> environment = Map.of("SPARK_LOCAL_IP", "127.0.0.1");
    try (Server spark =
        Server.start(Program.java(arguments, environment, folder.resolve("spark.log")))) {
      while (spark.isAlive()) {
        Thread.sleep(200);
      }
      if (!Files.exists(folder.resolve("answers"))) {
        throw new IOException("Spark did not finish:\n" + spark.logTail());
      }
    }
    return Files.readAllLines(folder.resolve("answers"));
  }
}
