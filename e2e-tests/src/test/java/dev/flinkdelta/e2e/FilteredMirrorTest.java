package dev.flinkdelta.e2e;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.e2e.harness.Flink;
import dev.flinkdelta.e2e.harness.Spark;
import dev.flinkdelta.format.testing.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A stream keeps a table of open orders from Debezium's events, while old days are deleted. */
@Tag("slow")
@ExtendWith(TestCluster.class)
class FilteredMirrorTest {
  private static final LocalDate TODAY = LocalDate.now(ZoneOffset.UTC);
  private static final int OLD_ORDERS = 20;
  private static final int ORDERS = 60;

  private record Order(int id, String status, long rev, LocalDate dt) {
    String json() {
      return "{\"id\":%d,\"status\":\"%s\",\"rev\":%d,\"dt\":\"%s\"}"
          .formatted(id, status, rev, dt);
    }
  }

  private final Map<Integer, Order> database = new TreeMap<>();
  private final Random random = new Random(1);
  private long revision;

  @TempDir Path table;
  @TempDir Path topic;

  @Test
  void sparkReadsTheOpenOrdersOfTheLastThirtyDays() throws Exception {
    String declaration =
        ("CREATE TABLE orders (id INT, status STRING, rev BIGINT, dt STRING, PRIMARY KEY (id) NOT ENFORCED)"
                + " PARTITIONED BY (dt) WITH ('table-path' = '%s', 'sink.ordering-column' = 'rev')")
            .formatted(table);
    List<String> values = new ArrayList<>();
    for (int id = 0; id < ORDERS; id++) {
      LocalDate day = TODAY.minusDays(id < OLD_ORDERS ? 40 + id % 3 : 0);
      database.put(id, new Order(id, "open", 0, day));
      values.add("(%d, 'open', 0, '%s')".formatted(id, day));
    }
    Flink batch = Flink.batch();
    batch.sql(declaration, "INSERT INTO orders VALUES " + String.join(", ", values));
    Flink stream = Flink.streaming().set("table.dml-sync", "false");
    stream.sql(
        declaration,
        ("CREATE TEMPORARY TABLE events (id INT, status STRING, rev BIGINT, dt STRING) WITH ("
                + "'connector' = 'filesystem', 'path' = '%s', 'format' = 'debezium-json',"
                + " 'source.monitor-interval' = '50 ms')")
            .formatted(topic));
    JobClient job =
        stream
            .start("INSERT INTO orders SELECT * FROM events WHERE status = 'open'")
            .getJobClient()
            .orElseThrow();
    sendAndAwait(job);

    AtomicBoolean deleted = new AtomicBoolean();
    CompletableFuture<Void> traffic =
        CompletableFuture.runAsync(
            () -> {
              while (!deleted.get()) {
                sendAndAwait(job);
              }
            });
    try {
      batch.sql("DELETE FROM orders WHERE dt < CAST(CURRENT_DATE - INTERVAL '30' DAY AS STRING)");
    } finally {
      deleted.set(true);
    }
    traffic.get();
    sendAndAwait(job);

    assertThat(Spark.read(table))
        .containsExactlyInAnyOrderElementsOf(
            database.values().stream()
                .filter(order -> order.id() >= OLD_ORDERS && order.status().equals("open"))
                .map(Order::json)
                .toList());
  }

  /** Changes some of today's orders, and waits for the commit, as files are read in any order. */
  private void sendAndAwait(JobClient job) {
    List<String> events = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      int id = OLD_ORDERS + random.nextInt(ORDERS);
      boolean delete = database.containsKey(id) && random.nextInt(5) == 0;
      events.add(change(id, delete ? null : random.nextBoolean() ? "open" : "closed"));
    }
    events.add(change(2 * ORDERS + (int) revision, "open"));
    try {
      Path hidden = Files.write(topic.resolve(".events"), events);
      Files.move(hidden, topic.resolve("events-" + revision), ATOMIC_MOVE);
      String last = "SELECT id FROM %s WHERE rev = %d".formatted(Spark.name(table), revision);
      while (Spark.sql(last).isEmpty()) {
        if (job.getJobStatus().join().isGloballyTerminalState()) {
          throw new AssertionError("The job ended: " + job.getJobExecutionResult().join());
        }
      }
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  /** Gives an order a status, or deletes it for none, and returns the event. */
  private String change(int id, String status) {
    Order after = status == null ? null : new Order(id, status, ++revision, TODAY);
    Order before = after == null ? database.remove(id) : database.put(id, after);
    return "{\"op\":\"%s\",\"before\":%s,\"after\":%s}"
        .formatted(
            before == null ? "c" : after == null ? "d" : "u",
            before == null ? "null" : before.json(),
            after == null ? "null" : after.json());
  }
}
