package dev.flinkdelta.e2e.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.servers.Ports;
import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Server;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A session cluster and a SQL gateway: separate JVMs with nothing on the class path but Flink's own
 * jars and those that a user would put in {@code lib/}.
 */
public final class FlinkCluster implements AutoCloseable {
  /** The release that the connector is compiled against. */
  public static final String BUILT_ON = "2.2.1";

  /** The oldest release that the connector runs on. */
  public static final String OLDEST = "1.20.3";

  private static final List<String> OPENED =
      List.of("java.lang", "java.net", "java.nio", "java.util", "java.util.concurrent.atomic");

  private final Path folder;
  private final String classPath;
  private final List<String> trust = Shared.certificate().jvmOptions();
  private final Rest jobManagerRest = new Rest(Ports.free());
  private final Rest gatewayRest = new Rest(Ports.free());
  private final Server[] taskManagers;
  private final Server gateway;
  private Server jobManager;

  /**
   * Starts a cluster. With several TaskManagers, each has one slot, so that a job needs them all.
   */
  public FlinkCluster(String name, String release, int taskManagerCount, Path... lib)
      throws IOException, InterruptedException {
    folder = Checkout.serverFolder(name);
    StringBuilder jars = new StringBuilder(Tools.path("flink-" + release + "/lib") + "/*");
    for (Path jar : lib) {
      jars.append(':').append(jar);
    }
    classPath = jars.toString();
    assertThat(Checkout.BUNDLE).as("the jars of `mvn package`").exists();
    String settings =
        Files.readString(Checkout.ROOT.resolve("e2e-tests/cluster/src/test/resources/flink.yaml"));
    Files.writeString(
        folder.resolve("config.yaml"),
        settings
            .replace("$FOLDER", folder.toString())
            .replace("$SLOTS", taskManagerCount == 1 ? "6" : "1")
            .replace("$RPC", "" + Ports.free())
            .replace("$REST", "" + jobManagerRest.port())
            .replace("$GATEWAY", "" + gatewayRest.port()));
    taskManagers = new Server[taskManagerCount];
    gateway = start("gateway", "org.apache.flink.table.gateway.SqlGateway");
    startCluster();
    gateway.awaitPort(gatewayRest.port());
  }

  private void startCluster() throws IOException, InterruptedException {
    String main = "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint";
    jobManager = start("jobmanager", main, "--configDir", folder.toString());
    for (int i = 0; i < taskManagers.length; i++) {
      startTaskManager(i);
    }
    jobManager.awaitPort(jobManagerRest.port());
    Job.patiently()
        .alias("the TaskManagers register; their logs are in " + folder)
        .ignoreException(IOException.class)
        .until(
            () ->
                jobManagerRest.get("/overview").get("taskmanagers").asInt() == taskManagers.length);
  }

  private void startTaskManager(int index) throws IOException {
    String main = "org.apache.flink.runtime.taskexecutor.TaskManagerRunner";
    taskManagers[index] = start("taskmanager-" + index, main, "--configDir", folder.toString());
  }

  private Server start(String name, String... main) throws IOException {
    // Soft references are cleared at once, so that only real leaks keep a class loader alive.
    List<String> arguments = new ArrayList<>(List.of("-Xmx1536m", "-XX:SoftRefLRUPolicyMSPerMB=0"));
    OPENED.forEach(opened -> arguments.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED"));
    arguments.add("-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
    arguments.add("-Dorg.slf4j.simpleLogger.showDateTime=true");
    arguments.addAll(trust);
    arguments.addAll(List.of("-cp", classPath));
    arguments.addAll(List.of(main));
    Map<String, String> environment = Map.of("FLINK_CONF_DIR", folder.toString());
    return Server.start(Program.java(arguments, environment, folder.resolve(name + ".log")));
  }

  public Session session() throws IOException, InterruptedException {
    return new Session(gatewayRest, jobManagerRest);
  }

  public Path checkpoints() {
    return folder.resolve("checkpoints");
  }

  public Server jobManager() {
    return jobManager;
  }

  public Server taskManager(int index) {
    return taskManagers[index];
  }

  /** Kills a TaskManager and starts another in its place. */
  public void killTaskManager(int index) throws IOException {
    taskManagers[index].close();
    startTaskManager(index);
  }

  /** Kills the JobManager and all TaskManagers, and starts a cluster that knows of no job. */
  public void killAll() throws IOException, InterruptedException {
    stopCluster();
    startCluster();
  }

  private void stopCluster() {
    jobManager.close();
    List.of(taskManagers).forEach(Server::close);
  }

  @Override
  public void close() {
    stopCluster();
    gateway.close();
  }
}
