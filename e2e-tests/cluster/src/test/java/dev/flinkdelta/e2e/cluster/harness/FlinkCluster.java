package dev.flinkdelta.e2e.cluster.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.cluster.harness.Commands.Outcome;
import dev.flinkdelta.e2e.servers.Ports;
import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A session cluster and a way to give it SQL: separate JVMs with nothing on the class path but
 * Flink's own jars and those that a user would put in {@code lib/}. The binary distribution takes
 * SQL through its client, and any other Flink through a gateway.
 */
public final class FlinkCluster implements AutoCloseable {
  /** The release that the connector is compiled against. */
  public static final String BUILT_ON = Flink.BUILT_ON;

  private final Path folder;
  private final Flink flink;
  private final ZooKeeper zooKeeper;
  private final Rest jobManagerRest = new Rest(Ports.free());
  private final Server[] taskManagers;
  private final SqlEndpoint sql;
  private Server jobManager;
  private int generation;

  /**
   * Starts a cluster. With several TaskManagers, each has one slot, so that a job needs them all.
   */
  public FlinkCluster(String name, String release, int taskManagerCount, Path... lib)
      throws IOException, InterruptedException {
    this(name, Flink.of(release, lib), taskManagerCount, false);
  }

  /** A cluster that is highly available has a ZooKeeper, and its jobs outlive the JobManager. */
  public FlinkCluster(String name, Flink flink, int taskManagerCount, boolean highlyAvailable)
      throws IOException, InterruptedException {
    assertThat(Checkout.BUNDLE).as("the jars of `mvn package`").exists();
    this.flink = flink;
    folder = Checkout.serverFolder(name);
    int gatewayPort = Ports.free();
    String settings =
        Files.readString(Checkout.ROOT.resolve("e2e-tests/cluster/src/test/resources/flink.yaml"));
    Files.writeString(
        folder.resolve("config.yaml"),
        settings
            .replace("$FOLDER", folder.toString())
            .replace("$SLOTS", taskManagerCount == 1 ? "6" : "1")
            .replace("$RPC", "" + Ports.free())
            .replace("$REST", "" + jobManagerRest.port())
            .replace("$GATEWAY", "" + gatewayPort));
    taskManagers = new Server[taskManagerCount];
    sql =
        flink.hasSqlClient()
            ? new SqlClient(flink, folder)
            : new SqlGateway(flink, folder, gatewayPort);
    zooKeeper = highlyAvailable ? new ZooKeeper(flink, folder) : null;
    startCluster();
  }

  private void startCluster() throws IOException, InterruptedException {
    generation++;
    startJobManager();
    for (int i = 0; i < taskManagers.length; i++) {
      startTaskManager(i);
    }
    awaitTaskManagers();
  }

  private void awaitTaskManagers() throws IOException, InterruptedException {
    jobManager.awaitPort(jobManagerRest.port());
    Job.patiently()
        .alias("the TaskManagers register; their logs are in " + folder)
        .ignoreException(IOException.class)
        .until(
            () ->
                jobManagerRest.get("/overview").get("taskmanagers").asInt() == taskManagers.length);
  }

  private void startJobManager() throws IOException, InterruptedException {
    String main = "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint";
    jobManager = start("jobmanager", main);
  }

  private void startTaskManager(int index) throws IOException, InterruptedException {
    String main = "org.apache.flink.runtime.taskexecutor.TaskManagerRunner";
    taskManagers[index] = start("taskmanager-" + index, main);
  }

  private Server start(String name, String main) throws IOException, InterruptedException {
    List<String> arguments = new ArrayList<>(List.of(main, "--configDir", folder.toString()));
    if (zooKeeper != null) {
      arguments.addAll(zooKeeper.flinkArguments("cluster-" + generation));
    }
    return Server.start(flink.program(folder, name, arguments.toArray(String[]::new)));
  }

  public Session session() throws IOException, InterruptedException {
    return new Session(sql.open(), jobManagerRest);
  }

  /** Runs a job's jar as {@code bin/flink run} does, and returns what its main method printed. */
  public String run(Path jar, String... arguments) throws IOException, InterruptedException {
    return run(List.of(), jar, arguments);
  }

  /** Starts the job of a jar with some settings, and does not wait for it. */
  public Job submit(Map<String, String> settings, Path jar, String... arguments)
      throws IOException, InterruptedException {
    List<String> options = new ArrayList<>(List.of("--detached"));
    settings.forEach((key, value) -> options.add("-D" + key + "=" + value));
    String output = run(options, jar, arguments);
    return new Job(jobManagerRest, output.replaceFirst("(?s).*JobID (\\w+).*", "$1"));
  }

  private String run(List<String> options, Path jar, String... arguments)
      throws IOException, InterruptedException {
    List<String> main = new ArrayList<>(List.of("org.apache.flink.client.cli.CliFrontend", "run"));
    main.addAll(options);
    main.add(jar.toString());
    main.addAll(List.of(arguments));
    Program client = flink.program(folder, "client", main.toArray(String[]::new));
    Outcome outcome = Commands.attempt(folder, client.environment(), client.localCommand());
    Files.writeString(client.log(), outcome.errors());
    assertThat(outcome.exitCode()).as("%s%nSee %s", outcome.output(), client.log()).isZero();
    return outcome.output();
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
  public void killTaskManager(int index) throws IOException, InterruptedException {
    taskManagers[index].close();
    startTaskManager(index);
  }

  /** Kills the JobManager, and waits until another leads the same TaskManagers. */
  public void killJobManager() throws IOException, InterruptedException {
    jobManager.close();
    startJobManager();
    awaitTaskManagers();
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
    sql.close();
    if (zooKeeper != null) {
      zooKeeper.close();
    }
  }
}
