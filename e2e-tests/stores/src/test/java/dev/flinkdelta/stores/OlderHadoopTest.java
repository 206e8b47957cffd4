package dev.flinkdelta.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.util.VersionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the storage layer in a JVM whose Hadoop is an older release, as the thin jar finds it. */
class OlderHadoopTest {
  @Test
  void readsWorkAndOnlyCommitsToS3AskForANewerHadoop(@TempDir Path folder) throws Exception {
    try (Minio minio = new Minio(folder.resolve("minio"));
        Hdfs hdfs = new Hdfs(folder.resolve("hdfs"))) {
      for (String release : List.of("3.2.4", "3.3.6")) {
        List<TableRef> tables = List.of(hdfs.table(release), minio.table(release));
        tables.forEach(
            table -> Logs.append(Logs.create(table, "delta.checkpointInterval", "2"), 3));
        Path log = folder.resolve(release + ".log");
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-cp", classPathWith(release)));
        command.addAll(List.of(Client.class.getName(), release, hdfs.root(), minio.root()));
        minio.options().forEach((key, value) -> command.addAll(List.of(key, value)));
        ProcessBuilder client =
            new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
        client.environment().put("AWS_EC2_METADATA_DISABLED", "true");

        assertThat(client.start().waitFor()).as(Files.readString(log)).isZero();

        for (TableRef table : tables) {
          assertThat(Logs.paths(table.log().latest()))
              .containsExactlyInAnyOrder("f1", "f2", "f3", "f4");
          assertThat(table.log().history().checkpointVersions()).contains(4L);
        }
      }
    }
  }

  private static String classPathWith(String release) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> !entry.matches(".*/(org/apache/hadoop|software/amazon|bigdataoss)/.*"))
            .collect(Collectors.joining(File.pathSeparator, "", File.pathSeparator))
        + Tools.path("hadoop-" + release + "/lib")
        + "/*";
  }

  /** Takes the release, the roots on HDFS and S3, and then S3's options as keys and values. */
  static final class Client {
    private Client() {}

    public static void main(String[] args) {
      assertThat(VersionInfo.getVersion()).isEqualTo(args[0]);
      Logs.append(read(TableRef.of(args[1] + "/" + args[0])), 1);

      String s3 = args[2] + "/" + args[0];
      Map<String, String> options = new HashMap<>();
      for (int i = 3; i < args.length; i += 2) {
        options.put(args[i], args[i + 1]);
      }
      Snapshot onS3 = read(TableRef.of(s3, options));
      assertThatThrownBy(() -> Logs.append(onS3, 1))
          .hasMessageContainingAll("older than 3.4.2", "fs.delta.single-writer");

      // These credentials are found by the default chain of the older AWS SDK.
      System.setProperty("aws.accessKeyId", options.remove("fs.s3a.access.key"));
      System.setProperty("aws.secretKey", options.remove("fs.s3a.secret.key"));
      options.put("fs.delta.single-writer", "true");
      Logs.append(read(TableRef.of(s3, options)), 1);
      System.exit(0);
    }

    private static Snapshot read(TableRef table) {
      Snapshot latest = table.log().latest();
      assertThat(Logs.paths(latest)).containsExactlyInAnyOrder("f1", "f2", "f3");
      return latest;
    }
  }
}
