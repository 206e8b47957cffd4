package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.progress.PartitionMark;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Flink;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.Kafka;
import dev.flinkdelta.e2e.cluster.harness.Session;
import dev.flinkdelta.e2e.cluster.harness.Shared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three jobs take events from Kafka through bronze and silver to hourly windows in gold, through
 * disorder, backfills, an idle spell and kill -9. Times are hours from the first day's midnight.
 * {@code -Dchain.flink} picks another release, and {@code -Dchain.seed} other events.
 */
class ChainTest {
  private static final String FLINK = System.getProperty("chain.flink", Flink.OLDEST);
  private static final LocalDate FIRST_DAY = LocalDate.of(2024, 3, 1);
  private static final List<String> TABLES = List.of("bronze", "silver", "gold");
  private static final int EVENTS_PER_HOUR = 50;
  private static final String DAILY =
      """
      PARTITIONED BY (dt) WITH ('sink.partition-commit.trigger' = 'partition-time',
        'sink.partition-commit.delay' = '1 d', 'sink.partition-commit.policy.kind' = 'success-file')""";
  private static final String WINDOWS =
      """
      SELECT shop, window_start, COUNT(*) AS n, SUM(amount) AS total, CAST(window_start AS DATE) AS dt
      FROM TABLE(TUMBLE(TABLE %s, DESCRIPTOR(ts), INTERVAL '1' HOUR))
      WHERE amount %% 7 <> 0 GROUP BY shop, window_start, window_end""";

  private final Random random = new Random(Long.getLong("chain.seed", 1));
  private final List<Job> jobs = new ArrayList<>();
  private KafkaProducer<String, String> producer;
  @TempDir Path lake;

  @Test
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void windowsEqualTheBatchQueryAndADayIsDoneOnlyWhenItIs() throws Exception {
    Shared.kafka().createTopic("chain", 2);
    try (KafkaProducer<String, String> events = Shared.kafka().producer();
        FlinkCluster cluster =
            new FlinkCluster("chain", FLINK, 1, Checkout.BUNDLE, Kafka.connector(FLINK))) {
      producer = events;
      Session batch = cluster.session().inWarehouse(lake, Map.of());
      createTables(batch);
      // The first two days are there before the jobs start, the newer one in the older commit.
      batch.sql(backfill(24, 48), backfill(0, 24));
      startJobs(cluster);

      send(48, 80);
      awaitDone(2, 80);
      send(80, 97);
      kill(cluster);
      awaitWatermark(97);
      assertNotDone(3);

      // While nothing comes, no day ends and the logs stay short.
      long versions = versions();
      jobs.get(2).awaitCheckpoints(10);
      assertThat(versions() - versions).isLessThanOrEqualTo(TABLES.size());
      assertNotDone(3);

      send(97, 119);
      kill(cluster);
      awaitWatermark(119);
      assertNotDone(4);
      // From here on only the watermark moves.
      awaitDone(4, 125);

      assertThat(batch.sql("SELECT COUNT(*) FROM bronze"))
          .containsExactly("" + 119 * EVENTS_PER_HOUR);
      assertGoldIsTheBatchQuery(batch);
      for (String table : TABLES) {
        assertNoRowsAfterDone(table);
      }

      // A late backfill signals its day again. Its windows have closed, so they are computed anew.
      FileTime signalled = Files.getLastModifiedTime(marker("silver", 0));
      batch.sql(backfill(5, 6));
      jobs.get(1)
          .await(() -> Files.getLastModifiedTime(marker("silver", 0)).compareTo(signalled) > 0);
      batch.sql(
          "INSERT OVERWRITE gold /*+ OPTIONS('partitionOverwriteMode' = 'dynamic') */ SELECT * FROM (%s) WHERE dt = DATE '%s'"
              .formatted(WINDOWS.formatted("silver"), FIRST_DAY));
      assertGoldIsTheBatchQuery(batch);
    }
  }

  private static void createTables(Session session) throws Exception {
    String columns =
        "(shop INT, amount INT, ts TIMESTAMP(3), dt DATE, WATERMARK FOR ts AS SOURCE_WATERMARK()) ";
    session.sql(
        "CREATE TABLE bronze " + columns + DAILY,
        "CREATE TABLE silver " + columns + DAILY,
        "CREATE TABLE gold (shop INT, starts TIMESTAMP(3), n BIGINT, total INT, dt DATE) " + DAILY);
  }

  private void startJobs(FlinkCluster cluster) throws Exception {
    Session session =
        cluster
            .session()
            .inWarehouse(lake, Map.of())
            .streaming("500 ms")
            .set("parallelism.default", 1)
            .set("restart-strategy.type", "fixed-delay")
            .set("restart-strategy.fixed-delay.attempts", 1_000)
            .set("restart-strategy.fixed-delay.delay", "500 ms");
    session.sql(
        """
        CREATE TEMPORARY TABLE topic (shop INT, amount INT, ts TIMESTAMP(3),
          WATERMARK FOR ts AS ts - INTERVAL '3' HOUR) WITH ('connector' = 'kafka', 'topic' = 'chain',
          'format' = 'csv', 'scan.startup.mode' = 'earliest-offset', 'properties.bootstrap.servers' = '%s')"""
            .formatted(Shared.kafka().address()));
    jobs.add(
        session.submit("INSERT INTO bronze SELECT *, CAST(ts AS DATE) FROM topic WHERE shop >= 0"));
    // That leaves one of the six slots for batch jobs.
    session.set("parallelism.default", 2);
    jobs.add(session.submit("INSERT INTO silver SELECT * FROM bronze WHERE amount % 7 <> 0"));
    jobs.add(session.submit("INSERT INTO gold " + WINDOWS.formatted("silver")));
  }

  /** Returns the events of some hours, each up to two hours out of order. */
  private List<String> events(int from, int to) {
    List<String> events = new ArrayList<>();
    for (int hour = from; hour < to; hour += 2) {
      List<String> shuffled = new ArrayList<>();
      for (int i = 0; i < EVENTS_PER_HOUR * Math.min(2, to - hour); i++) {
        LocalDateTime time = at(hour + i / EVENTS_PER_HOUR).plusSeconds(random.nextInt(3_600));
        shuffled.add(
            String.format(
                Locale.ROOT, "%d,%d,%3$tF %3$tT", random.nextInt(3), random.nextInt(100), time));
      }
      Collections.shuffle(shuffled, random);
      events.addAll(shuffled);
    }
    return events;
  }

  /** One long text is far quicker to plan than a thousand rows of VALUES. */
  private String backfill(int from, int to) {
    return """
        INSERT INTO bronze SELECT *, CAST(ts AS DATE) FROM (
          SELECT CAST(SPLIT_INDEX(e, ',', 0) AS INT), CAST(SPLIT_INDEX(e, ',', 1) AS INT),
            CAST(SPLIT_INDEX(e, ',', 2) AS TIMESTAMP(3)) AS ts
          FROM UNNEST(SPLIT('%s', '|')) AS t (e))"""
        .formatted(String.join("|", events(from, to)));
  }

  private void send(int from, int to) {
    events(from, to).forEach(event -> send(random.nextInt(2), event));
    producer.flush();
  }

  private void send(int partition, String event) {
    producer.send(new ProducerRecord<>("chain", partition, null, event));
  }

  /** The kill falls while the last events are on their way through the three jobs. */
  private void kill(FlinkCluster cluster) throws Exception {
    long restores = jobs.get(2).checkpoints("restored");
    Thread.sleep(random.nextInt(1_500));
    cluster.killTaskManager(0);
    jobs.get(2).await(() -> jobs.get(2).checkpoints("restored") > restores);
  }

  /** Sends events that bronze leaves out, until their time has reached gold, less the delay. */
  private void awaitWatermark(int hour) throws Exception {
    Instant expected = at(hour - 3).toInstant(ZoneOffset.UTC);
    jobs.get(2)
        .await(
            () -> {
              for (int partition = 0; partition < 2; partition++) {
                send(partition, String.format(Locale.ROOT, "-1,0,%1$tF %1$tT", at(hour)));
              }
              return expected.equals(Watermarks.of(log("gold").latest()).completeUntil());
            });
  }

  private void awaitDone(int day, int hour) throws Exception {
    awaitWatermark(hour);
    for (String table : TABLES) {
      jobs.get(2)
          .await(() -> IntStream.rangeClosed(0, day).allMatch(d -> Files.exists(marker(table, d))));
    }
    assertNotDone(day + 1);
  }

  private void assertNotDone(int day) {
    TABLES.forEach(table -> assertThat(marker(table, day)).doesNotExist());
  }

  private static void assertGoldIsTheBatchQuery(Session batch) throws Exception {
    assertThat(batch.sql("SELECT * FROM gold"))
        .hasSizeGreaterThan(300)
        .containsExactlyInAnyOrderElementsOf(batch.sql(WINDOWS.formatted("bronze")));
  }

  /**
   * Replays the log: a day gets no row once it is done, and its marker is not older than its last.
   */
  private void assertNoRowsAfterDone(String table) throws IOException {
    DeltaLog log = log(table);
    Snapshot before = log.snapshotAt(0);
    for (long version = 1, last = log.latest().version(); version <= last; version++) {
      Commit commit = log.commit(version);
      for (AddFile file : commit.all(AddFile.class)) {
        String folder = "dt=" + file.partitionValues().get("dt");
        PartitionMark mark = PartitionMark.allOf(before).get(folder);
        assertThat(mark != null && mark.isDone())
            .as("%s of %s done before %s", folder, table, commit)
            .isFalse();
        assertThat(
                Files.getLastModifiedTime(lake.resolve(table).resolve(folder).resolve("_SUCCESS"))
                    .toMillis())
            .isGreaterThanOrEqualTo(commit.timestamp());
      }
      before = before.plus(commit);
    }
  }

  private long versions() {
    return TABLES.stream().mapToLong(table -> log(table).latest().version()).sum();
  }

  private DeltaLog log(String table) {
    return TableRef.of(lake.resolve(table).toString()).log();
  }

  private Path marker(String table, int day) {
    return lake.resolve(table).resolve("dt=" + FIRST_DAY.plusDays(day)).resolve("_SUCCESS");
  }

  private static LocalDateTime at(int hour) {
    return FIRST_DAY.atStartOfDay().plusHours(hour);
  }
}
