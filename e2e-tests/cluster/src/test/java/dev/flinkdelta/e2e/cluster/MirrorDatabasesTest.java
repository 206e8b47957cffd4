package dev.flinkdelta.e2e.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.e2e.cluster.harness.Checkout;
import dev.flinkdelta.e2e.cluster.harness.Database;
import dev.flinkdelta.e2e.cluster.harness.Flink;
import dev.flinkdelta.e2e.cluster.harness.FlinkCluster;
import dev.flinkdelta.e2e.cluster.harness.Job;
import dev.flinkdelta.e2e.cluster.harness.JobJar;
import dev.flinkdelta.e2e.harness.Spark;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The job of {@code examples/mirror} reads a real PostgreSQL and a real MySQL through Flink CDC's
 * connectors, while they are written to and altered, and while its TaskManager is killed. {@code
 * -Dmirror.seed} picks other transactions and moments.
 */
class MirrorDatabasesTest {
  private static final long SEED = Long.getLong("mirror.seed", 1);
  private static final List<String> TABLES =
      List.of("checking", "savings", "orders", "tags", "documents", "baskets", "reviews");
  private static final DateTimeFormatter MICROS =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS", Locale.ROOT);
  private static final Map<String, String> SETTINGS =
      Map.of(
          "execution.checkpointing.interval", "1s",
          "restart-strategy.type", "fixed-delay",
          "restart-strategy.fixed-delay.attempts", "5",
          "restart-strategy.fixed-delay.delay", "1s");

  private final SoftAssertions softly = new SoftAssertions();

  @TempDir Path lake;

  @Test
  void sparkReadsWhatEachDatabaseHolds(@TempDir Path postgresData, @TempDir Path mysqlData)
      throws Exception {
    List<Path> lib = Stream.concat(Stream.of(Checkout.BUNDLE), Flink.cdcJars().stream()).toList();
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Database postgres = Database.postgres("crm", postgresData);
        Database mysql = Database.mysql("shop", mysqlData);
        FlinkCluster cluster =
            new FlinkCluster("mirror", Flink.BUILT_ON, 1, lib.toArray(Path[]::new))) {
      List<Shop> shops = List.of(new Shop(postgres, SEED), new Shop(mysql, SEED));
      Path jar = JobJar.mirrorExample(lib);
      Job job = cluster.submit(SETTINGS, jar, lake.toString(), postgres.uri(), mysql.uri());
      List<Future<Void>> loads = shops.stream().map(threads::submit).toList();

      // Flink CDC cannot follow a change of schema until the snapshot is over.
      for (Shop shop : shops) {
        awaitLog(job, shop);
      }
      for (Shop shop : shops) {
        shop.grow();
      }
      job.awaitCheckpoints(2);
      for (Shop shop : shops) {
        shop.shrink();
      }
      // The kill falls while these changes are read, written, checkpointed or committed.
      Thread.sleep(new Random(SEED).nextInt(1_500));
      assertThat(job.errors()).as("failures before the kill").isEmpty();
      cluster.killTaskManager(0);
      job.await(() -> job.checkpoints("restored") > 0);
      job.awaitCheckpoints(2);

      shops.forEach(Shop::close);
      for (Future<Void> load : loads) {
        load.get();
      }
      for (Shop shop : shops) {
        job.await(() -> hasRows(table(shop, "closing")));
      }
      // The other tables of that checkpoint have committed once two more are complete.
      job.awaitCheckpoints(2);
      job.cancel();
      for (Shop shop : shops) {
        System.out.println(shop.database().uri() + ": " + shop.transactions() + " transactions");
        for (String table : TABLES) {
          assertMirrored(shop, table);
        }
      }
      softly.assertAll();
    } finally {
      threads.shutdownNow();
    }
  }

  private Path table(Shop shop, String name) {
    return lake.resolve(shop.database().name() + ".db").resolve(name);
  }

  /**
   * Waits for a table that the snapshot cannot hold, because it is made after the snapshot began.
   */
  private void awaitLog(Job job, Shop shop) throws Exception {
    job.await(() -> hasRows(table(shop, "checking")));
    shop.database()
        .execute("CREATE TABLE opening (id INT PRIMARY KEY)", "INSERT INTO opening VALUES (1)");
    job.await(() -> hasRows(table(shop, "opening")));
  }

  private static boolean hasRows(Path table) {
    Optional<Snapshot> snapshot = TableRef.of(table.toString()).log().latestIfExists();
    if (snapshot.isEmpty()) {
      return false;
    }
    try (CloseableIterator<AddFile> files = snapshot.get().files()) {
      return files.hasNext();
    }
  }

  private void assertMirrored(Shop shop, String name) throws Exception {
    List<Map<String, Object>> expected = read(shop.database(), name);
    List<Map<String, Object>> actual = new ArrayList<>();
    for (String line : Spark.read(table(shop, name))) {
      Map<String, Object> row = new TreeMap<>();
      new ObjectMapper()
          .readTree(line)
          .properties()
          .forEach(
              field ->
                  row.put(
                      field.getKey(),
                      field.getValue().isNull() ? null : field.getValue().asText()));
      row.remove("_source_position");
      if (shop.database().isPostgres()) {
        // Its log does not tell of a dropped column, which so stays in the mirror.
        row.remove("obsolete");
      }
      actual.add(row);
    }
    assertThat(expected).isNotEmpty();
    // Only the rows that differ are shown.
    List<Map<String, Object>> lacking = new ArrayList<>(expected);
    actual.removeIf(lacking::remove);
    softly.assertThat(actual).as("%s of %s", name, shop.database().uri()).isEmpty();
    softly.assertThat(lacking).as("what %s of %s lacks", name, shop.database().uri()).isEmpty();
  }

  private static List<Map<String, Object>> read(Database database, String table)
      throws SQLException {
    List<Map<String, Object>> rows = new ArrayList<>();
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + table)) {
      ResultSetMetaData columns = result.getMetaData();
      while (result.next()) {
        Map<String, Object> row = new TreeMap<>();
        for (int i = 1; i <= columns.getColumnCount(); i++) {
          boolean isNull = result.getObject(i) == null;
          row.put(columns.getColumnName(i), isNull ? null : text(result, i));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** Spells a value as {@link Spark} does, which tells its type too. */
  private static String text(ResultSet result, int column) throws SQLException {
    return switch (result.getMetaData().getColumnTypeName(column)) {
      case "bytea", "BLOB" -> Base64.getEncoder().encodeToString(result.getBytes(column));
      case "timestamp", "DATETIME" -> MICROS.format(result.getObject(column, LocalDateTime.class));
      case "TIMESTAMP" -> MICROS.format(result.getObject(column, LocalDateTime.class)) + "Z";
      case "timestamptz" -> MICROS.format(result.getObject(column, OffsetDateTime.class)) + "Z";
      default -> result.getString(column);
    };
  }
}
