package dev.flinkdelta.metastores;

import dev.flinkdelta.e2e.servers.Ports;
import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Server;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The Hive metastore and moto. Each starts at its first use and ends with the JVM, unless {@code
 * -Dhive.port} or {@code -Dmoto.port} names one that already runs on loopback.
 */
public final class Servers {
  private static Integer hivePort = Integer.getInteger("hive.port");
  private static Integer motoPort = Integer.getInteger("moto.port");

  private Servers() {}

  public static synchronized int hive() throws IOException, InterruptedException {
    if (hivePort == null) {
      int port = Ports.free();
      Path folder = folder("hive");
      Map<String, Object> settings = new TreeMap<>();
      settings.put("metastore.thrift.bind.host", "127.0.0.1");
      settings.put("metastore.thrift.port", port);
      settings.put("metastore.warehouse.dir", "file:" + folder.resolve("warehouse"));
      settings.put("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
      settings.put("datanucleus.schema.autoCreateAll", true);
      settings.put("metastore.schema.verification", false);
      settings.put("metastore.housekeeping.threads.on", false);
      settings.put("metastore.try.direct.sql", false);
      String hive = "org.apache.hadoop.hive.metastore.";
      settings.put("metastore.expression.proxy", hive + "DefaultPartitionExpressionProxy");
      settings.put("metastore.task.threads.always", hive + "events.EventCleanerTask");
      writeSettings(folder.resolve("metastore-site.xml"), settings);
      String classPath = folder + ":" + Tools.path("hive-metastore/lib") + "/*";
      List<String> arguments = List.of("-cp", classPath, hive + "HiveMetaStore");
      Server.start(Program.java(arguments, Map.of(), folder.resolve("hive.log"))).awaitPort(port);
      hivePort = port;
    }
    return hivePort;
  }

  public static synchronized int moto() throws IOException, InterruptedException {
    if (motoPort == null) {
      int port = Ports.free();
      List<String> command = List.of("moto_server", "-H", "127.0.0.1", "-p", "" + port);
      Path log = folder("moto").resolve("moto.log");
      Server.start(new Program("motoserver/moto:5.1.22", command, Map.of(), log)).awaitPort(port);
      motoPort = port;
    }
    return motoPort;
  }

  static void writeSettings(Path file, Map<String, Object> settings) throws IOException {
    Files.writeString(
        file,
        settings.entrySet().stream()
            .map(
                entry ->
                    "<property><name>%s</name><value>%s</value></property>"
                        .formatted(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining("\n", "<configuration>", "</configuration>")));
  }

  /** Returns a new folder for a server's files and its log. */
  static Path folder(String name) throws IOException {
    Path parent = Files.createDirectories(Path.of("target", "servers").toAbsolutePath());
    return Files.createTempDirectory(parent, name);
  }
}
