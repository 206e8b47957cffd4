package dev.flinkdelta.cli.internal.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.ClientUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.CheckedSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One Flink cluster in this process for all the jobs of a session, listening on loopback only.
 *
 * <p>It starts in the background, while the planner warms up. It is replaced by a new one when a
 * job needs more slots or other {@code taskmanager.*} settings.
 */
public final class EmbeddedCluster implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int MIN_SLOTS = Math.max(4, Runtime.getRuntime().availableProcessors());
  private static final int MANAGED_MB_PER_SLOT = 256;
  private static final int NETWORK_MB_PER_SLOT = 16;
  private static final int CANCEL_SECONDS = 10;

  private final Path scratch;
  private final Map<String, String> fixedSettings;
  private final Set<JobClient> running = ConcurrentHashMap.newKeySet();
  private final Lock inUse = new ReentrantLock();
  private volatile boolean cancelled;
  private @Nullable JobID lastJob;
  private int slots = MIN_SLOTS;
  private Map<String, String> settings = Map.of();
  private CompletableFuture<MiniCluster> cluster;

  /** Starts the cluster, which takes every job that this process builds until it is closed. */
  public EmbeddedCluster() throws IOException {
    this(Map.of());
  }

  /** Starts the cluster with some settings that hold for all its life. */
  public EmbeddedCluster(Map<String, String> fixedSettings) throws IOException {
    this.fixedSettings = Map.copyOf(fixedSettings);
    scratch = Files.createTempDirectory("flink-delta-cluster");
    cluster = start();
    EmbeddedEnvironment.setAsContext(this);
  }

  /** Returns a folder that lives as long as the cluster. */
  public Path scratch() {
    return scratch;
  }

  public StreamExecutionEnvironment environment(Configuration config, ClassLoader classLoader) {
    return new EmbeddedEnvironment(this, config, classLoader);
  }

  /** Cancels the running jobs, and refuses new ones until {@link #resume}. */
  public synchronized void cancel() {
    cancelled = true;
    CompletableFuture<?>[] ends =
        running.stream()
            .map(job -> job.cancel().thenCompose(sent -> job.getJobExecutionResult()))
            .toArray(CompletableFuture<?>[]::new);
    // A cancelled job ends with an exception, which is the outcome that was asked for.
    CompletableFuture.allOf(ends)
        .orTimeout(CANCEL_SECONDS, TimeUnit.SECONDS)
        .exceptionally(expected -> null)
        .join();
  }

  /** Returns the checkpoints of the job submitted since the last call, if it was a stream. */
  public synchronized Optional<JobCheckpoints> takeLastCheckpoints() {
    JobID job = lastJob;
    lastJob = null;
    if (job == null) {
      return Optional.empty();
    }
    return cluster
        .thenCompose(started -> started.getArchivedExecutionGraph(job))
        .thenApply(
            graph ->
                Optional.ofNullable(graph.getCheckpointStatsSnapshot()).map(JobCheckpoints::of))
        // A cluster that has stopped no longer knows its jobs.
        .exceptionally(stopped -> Optional.empty())
        .join();
  }

  /** Runs work that {@link #shutDown} waits for, so that it can report on its cancelled job. */
  public <T> T whileOpen(Supplier<T> work) {
    inUse.lock();
    try {
      return work.get();
    } finally {
      inUse.unlock();
    }
  }

  /** Cancels the jobs and closes the cluster, when a signal ends the process. */
  @SuppressWarnings("LockNotBeforeTry") // The lock is never released, since no more work may start.
  public void shutDown() {
    cancel();
    try {
      var unused = inUse.tryLock(CANCEL_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    close();
  }

  public boolean isCancelled() {
    return cancelled;
  }

  public void resume() {
    cancelled = false;
  }

  synchronized JobClient submit(StreamGraph graph, Configuration config, ClassLoader classLoader)
      throws Exception {
    if (cancelled) {
      throw new CancellationException();
    }
    fit(graph, config);
    MiniCluster target = cluster.get();
    JobID id = target.submitJob(graph).get().getJobID();
    lastJob = id;
    ClientUtils.waitUntilJobInitializationFinished(
        () -> target.getJobStatus(id).get(), () -> target.requestJobResult(id).get(), classLoader);
    JobClient job =
        new MiniClusterJobClient(
            id, target, classLoader, MiniClusterJobClient.JobFinalizationBehavior.NOTHING);
    running.add(job);
    var unused = job.getJobExecutionResult().whenComplete((result, error) -> running.remove(job));
    return job;
  }

  private void fit(StreamGraph graph, Configuration config) {
    Map<String, String> wanted = new HashMap<>(config.toMap());
    wanted.keySet().removeIf(key -> !key.startsWith("taskmanager."));
    int needed =
        graph.getStreamNodes().stream().mapToInt(StreamNode::getParallelism).max().orElse(1);
    if (needed > slots || !wanted.equals(settings)) {
      stop();
      slots = Math.max(slots, needed);
      settings = wanted;
      cluster = start();
    }
  }

  private CompletableFuture<MiniCluster> start() {
    Configuration config = new Configuration();
    config.setString("io.tmp.dirs", scratch.toString());
    config.setString("web.tmpdir", scratch.toString());
    config.setString("jobmanager.bind-host", LOOPBACK);
    config.setString("rest.address", LOOPBACK);
    config.setString("rest.bind-address", LOOPBACK);
    config.setString("rest.bind-port", "0");
    // Everything shares one JVM, so a silence is a pause or a sleeping laptop, not a death.
    config.setString("heartbeat.timeout", "7 d");
    config.setString("taskmanager.memory.managed.size", slots * MANAGED_MB_PER_SLOT + "m");
    config.setString("taskmanager.memory.network.min", slots * NETWORK_MB_PER_SLOT + "m");
    config.setString("metrics.reporter.rows.factory.class", RowsRead.class.getName());
    fixedSettings.forEach(config::setString);
    settings.forEach(config::setString);
    int slotCount = slots;
    return CompletableFuture.supplyAsync(
        CheckedSupplier.unchecked(
            () -> {
              MiniCluster started =
                  new MiniCluster(
                      new MiniClusterConfiguration.Builder()
                          .setConfiguration(config)
                          .setCommonBindAddress(LOOPBACK)
                          .setNumSlotsPerTaskManager(slotCount)
                          .build());
              started.start();
              return started;
            }));
  }

  private void stop() {
    // A cluster that failed to start has told the job that needed it, and has nothing to stop.
    cluster.thenAccept(IOUtils::closeQuietly).exceptionally(neverStarted -> null).join();
  }

  @Override
  public synchronized void close() {
    cancel();
    EmbeddedEnvironment.unsetAsContext();
    stop();
    FileUtils.deleteDirectoryQuietly(scratch.toFile());
  }
}
