package dev.flinkdelta.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Events;
import dev.flinkdelta.sink.testing.Job;
import dev.flinkdelta.sink.testing.Table;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.MathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyPartitionsTest {
  private static final int ROWS = 500_000;
  private static final int DAYS = 3650;

  /** The job's JVM also lacks Avro, which only forAvro may need. */
  @Test
  void tenYearsOfDaysInRandomOrderGetAFileEachIn256Megabytes(@TempDir Path folder)
      throws Exception {
    Table table = Table.in(folder);
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.contains("avro"))
            .collect(Collectors.joining(File.pathSeparator));
    Path output = folder.resolve("output");
    Process job =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:MaxDirectMemorySize=512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                classPath,
                ManyPartitionsTest.class.getName(),
                table.path())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(job.waitFor()).as(Files.readString(output)).isZero();
    } finally {
      job.destroyForcibly();
    }

    assertThat(table.files()).hasSize(DAYS);
    assertThat(table.files().stream().mapToLong(file -> file.numRecords().orElseThrow()).sum())
        .isEqualTo(ROWS);
  }

  public static void main(String[] args) {
    int status = 1;
    try {
      TestCluster.install();
      RowType type = Events.type("id BIGINT, note STRING, dt DATE");
      StreamExecutionEnvironment env = Job.env(new Configuration());
      env.fromSequence(1, ROWS)
          .map(
              id ->
                  Events.row(
                      id, "note " + id, Math.floorMod(MathUtils.longToIntWithBitMixing(id), DAYS)),
              InternalTypeInfo.of(type))
          .sinkTo(
              DeltaSink.forRowData(args[0], type)
                  .partitionBy("dt")
                  .option("delta.autoOptimize.optimizeWrite", "true")
                  .build());
      env.execute();
      status = 0;
    } catch (Exception e) {
      e.printStackTrace();
    } finally {
      System.exit(status);
    }
  }
}
