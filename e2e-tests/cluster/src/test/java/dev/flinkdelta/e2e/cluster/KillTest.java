package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.FaultyProxy;
import dev.flinkdelta.e2e.cluster.harness.FaultyProxy.Fault;
import dev.flinkdelta.e2e.cluster.harness.Flink;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Folders;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.Kafka;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import dev.flinkdelta.e2e.harness.Spark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kafka to two tables on S3, one appended to and one upserted, while processes die and the store's
 * replies are spoiled. The cluster is highly available. {@code -Dkill.long=true} picks the long
 * form, {@code -Dkill.seed} other moments, and {@code -Dkill.flink} another release.
 */
class KillTest {
  private static final boolean LONG = Boolean.getBoolean("kill.long");
  private static final long SEED = Long.getLong("kill.seed", 1);
  private static final String FLINK = System.getProperty("kill.flink", Flink.OLDEST);
  private static final long RECORDS = LONG ? 5_000_000 : 100_000;
  private static final Map<Victim, Integer> KILLS =
      new TreeMap<>(
          Map.of(
              Victim.TASK_MANAGER, LONG ? 20 : 2,
              Victim.JOB_MANAGER, LONG ? 3 : 1,
              Victim.CLUSTER, LONG ? 3 : 1));
  // A key comes two or three times, and the keys of a checkpoint are spread over all files.
  private static final long KEYS = RECORDS * 2 / 5;
  private static final long STRIDE = 7919;
  private static final int SPOIL_ONE_IN = 20;

  private enum Victim {
    TASK_MANAGER,
    JOB_MANAGER,
    CLUSTER
  }

  private final Random random = new Random(SEED);
  private final long started = System.nanoTime();
  private long sent;

  @Test
  @Timeout(value = 1, unit = TimeUnit.HOURS)
  void sparkCountsNoRecordLostAndNoneDoubled(@TempDir Path scratch) throws Exception {
    Kafka kafka = Shared.kafka();
    kafka.createTopic("kill", 4);
    List<Victim> victims = new ArrayList<>();
    KILLS.forEach((victim, count) -> victims.addAll(Collections.nCopies(count, victim)));
    Collections.shuffle(victims, random);
    long slice = RECORDS / (2L * victims.size() + 1);
    Flink flink = Flink.of(FLINK, Checkout.BUNDLE, Kafka.connector(FLINK));

    try (FaultyProxy proxy = new FaultyProxy(Shared.minio().port(), SEED);
        KafkaProducer<String, String> producer = kafka.producer();
        FlinkCluster cluster = new FlinkCluster("kill", flink, 2, true)) {
      Session session = declareTables(cluster, proxy);
      Job job = submit(session, proxy);
      for (Victim victim : victims) {
        send(producer, slice);
        // The job commits between any two kills. On a slow machine it may lag, but not far.
        job.awaitCheckpoints(2);
        job.await(() -> kafka.consumed("kill") >= Math.max(slice, sent - 4 * slice));
        // The kill falls while these are read, written, checkpointed or committed.
        send(producer, slice);
        Thread.sleep(random.nextInt(1_500));
        switch (victim) {
          case TASK_MANAGER -> killTaskManager(cluster, job);
          case JOB_MANAGER -> killJobManager(cluster, job);
          case CLUSTER -> {
            cluster.killAll();
            session.set("execution.state-recovery.path", newestCheckpoint(cluster).toUri());
            job = submit(session, proxy);
          }
        }
        report("Killed the %s after %d records".formatted(victim, sent));
      }
      send(producer, RECORDS - sent);
      job.await(() -> kafka.consumed("kill") == RECORDS);
      proxy.spoil(0);
      job.awaitCheckpoints(2);
      job.stop(scratch.resolve("savepoint"));
      assertThat(proxy.caused()).contains(Fault.DELAY, Fault.DROP, Fault.CUT);
      report(
          "Flink %s, seed %d: %d records, kills %s, %d spoiled replies"
              .formatted(FLINK, SEED, RECORDS, KILLS, proxy.caused().size()));
    }

    String records =
        "SELECT id * %d %% %d AS k, id FROM range(%d)".formatted(STRIDE, KEYS, RECORDS);
    assertHolds("appended", scratch, records, RECORDS);
    assertHolds(
        "upserted", scratch, "SELECT k, MAX(id) id FROM (" + records + ") GROUP BY k", KEYS);
  }

  private void report(String progress) {
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started);
    System.out.println(seconds + " s: " + progress);
  }

  private static Session declareTables(FlinkCluster cluster, FaultyProxy proxy) throws Exception {
    Session session =
        cluster
            .session()
            .inWarehouse(Shared.minio().root() + "/kill", Shared.minio().options(proxy.port()))
            .streaming("1 s")
            .set("restart-strategy.type", "fixed-delay")
            .set("restart-strategy.fixed-delay.attempts", 1_000)
            .set("restart-strategy.fixed-delay.delay", "1 s")
            .set(
                "execution.checkpointing.externalized-checkpoint-retention",
                "RETAIN_ON_CANCELLATION");
    session.sql(
        """
        CREATE TEMPORARY TABLE topic (k BIGINT, id BIGINT) WITH ('connector' = 'kafka',
          'topic' = 'kill', 'format' = 'csv', 'scan.startup.mode' = 'earliest-offset',
          'properties.group.id' = 'kill', 'properties.bootstrap.servers' = '%s')"""
            .formatted(Shared.kafka().address()),
        "CREATE TABLE appended (k BIGINT, id BIGINT)",
        """
        CREATE TABLE upserted (k BIGINT PRIMARY KEY NOT ENFORCED, id BIGINT)
        WITH ('delta.autoOptimize.autoCompact' = 'true')""");
    return session;
  }

  private static Job submit(Session session, FaultyProxy proxy) throws Exception {
    // A job restarts when the store fails it, but a client does not.
    proxy.spoil(0);
    Job job =
        session.submit(
            """
            EXECUTE STATEMENT SET BEGIN
              INSERT INTO appended SELECT * FROM topic;
              INSERT INTO upserted SELECT * FROM topic;
            END""");
    proxy.spoil(SPOIL_ONE_IN);
    return job;
  }

  private void killTaskManager(FlinkCluster cluster, Job job) throws Exception {
    long restores = job.checkpoints("restored");
    cluster.killTaskManager(random.nextInt(2));
    // A kill that the job does not notice would prove nothing.
    job.await(() -> job.checkpoints("restored") > restores);
  }

  /** Nobody submits the job again: the next JobManager finds it and its checkpoint in ZooKeeper. */
  private static void killJobManager(FlinkCluster cluster, Job job) throws Exception {
    cluster.killJobManager();
    Job.patiently().ignoreException(IOException.class).until(() -> job.checkpoints("restored") > 0);
  }

  private void send(KafkaProducer<String, String> producer, long count) {
    for (long end = sent + count; sent < end; sent++) {
      String key = Long.toString(sent * STRIDE % KEYS);
      producer.send(new ProducerRecord<>("kill", key, key + "," + sent));
    }
    producer.flush();
  }

  private static Path newestCheckpoint(FlinkCluster cluster) throws IOException {
    try (Stream<Path> files = Files.walk(cluster.checkpoints())) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .map(Path::getParent)
          .max(Comparator.comparing(chk -> Long.valueOf(chk.getFileName().toString().substring(4))))
          .orElseThrow();
    }
  }

  private void assertHolds(String name, Path scratch, String expected, long rows) throws Exception {
    Path table = Folders.download(Shared.minio().table("kill/" + name), scratch.resolve(name));
    List<String> counts =
        Spark.sql(
            // The shared Spark is tuned for tiny tables.
            "SET spark.sql.codegen.wholeStage = true",
            "SET spark.sql.shuffle.partitions = 8",
            """
            SELECT SUM(found) AS rows, COUNT_IF(found < wanted) AS lost,
              COUNT_IF(found > wanted) AS extra
            FROM (
              SELECT SUM(found) AS found, SUM(1 - found) AS wanted
              FROM (SELECT k, id, 1 AS found FROM %s UNION ALL SELECT k, id, 0 FROM (%s))
              GROUP BY k, id)"""
                .formatted(Spark.name(table), expected));
    long version = TableRef.of(table.toString()).log().latest().version();
    report("Spark counts in %s, at version %d: %s".formatted(name, version, counts));
    assertThat(counts).containsExactly("{\"rows\":" + rows + ",\"lost\":0,\"extra\":0}");
  }
}
