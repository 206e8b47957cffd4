package dev.flinkdelta.e2e.cluster.harness;

import dev.flinkdelta.e2e.servers.Ports;
import dev.flinkdelta.e2e.servers.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** One server of the ZooKeeper that comes with Flink. */
final class ZooKeeper implements AutoCloseable {
  private static final String MAIN =
      "org.apache.flink.shaded.zookeeper3.org.apache.zookeeper.server.ZooKeeperServerMain";

  private final int port = Ports.free();
  private final Path folder;
  private final Server server;

  ZooKeeper(Flink flink, Path folder) throws IOException, InterruptedException {
    this.folder = folder;
    Path settings =
        Files.writeString(
            folder.resolve("zoo.cfg"),
            """
            dataDir=%s
            clientPortAddress=127.0.0.1
            clientPort=%d
            tickTime=500
            admin.enableServer=false
            """
                .formatted(folder.resolve("zookeeper"), port));
    server = Server.start(flink.program(folder, "zookeeper", MAIN, "" + settings)).awaitPort(port);
  }

  /** Returns the arguments that make a JobManager or a TaskManager part of a cluster here. */
  List<String> flinkArguments(String clusterId) {
    return List.of(
        "-Dhigh-availability.type=zookeeper",
        "-Dhigh-availability.cluster-id=" + clusterId,
        "-Dhigh-availability.storageDir=" + folder.resolve("recovery").toUri(),
        "-Dhigh-availability.zookeeper.quorum=127.0.0.1:" + port,
        // A dead JobManager leads for this long, and a slow one may be silent for as long.
        "-Dhigh-availability.zookeeper.client.session-timeout=10s",
        "-Dhigh-availability.zookeeper.client.tolerate-suspended-connections=true");
  }

  @Override
  public void close() {
    server.close();
  }
}
