package dev.flinkdelta.table.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.core.internal.log.ConsumerRecord;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.table.testing.CatalogTestBase;
import dev.flinkdelta.table.testing.SqlSession;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class ConsumerSqlTest extends CatalogTestBase {
  private static final String SHORT_LOG =
      "WITH ('delta.logRetentionDuration' = 'interval 0 seconds', 'delta.checkpointInterval' = '2')";

  @Test
  void appendStreamThatIsStoppedAcrossAllUpkeepMissesNoRow() throws Exception {
    sql.run(
        "CREATE TABLE t (id INT, v STRING) " + SHORT_LOG, "CREATE TABLE copied (id INT, v STRING)");
    sql.run("INSERT INTO t VALUES (1, 'a'), (2, 'a')");
    copyUntilCaughtUp("");

    sql.run("INSERT INTO t VALUES (3, 'b')", "INSERT INTO t VALUES (4, 'c')");
    assertThat(
            sql.query(
                "SELECT consumerId, nextVersion, versionsBehind, millisBehind > 0, expired FROM `t$consumers`"))
        .containsExactly("billing, 2, 2, true, false");
    assertThat(runAllUpkeep()).as("only the file that was read is deleted").isOne();
    copyUntilCaughtUp("");

    assertThat(sql.query("SELECT id FROM copied")).containsExactlyInAnyOrder("1", "2", "3", "4");
    assertThat(runAllUpkeep()).isEqualTo(2);
    assertThat(latest("t").log().history().earliestCommit()).isGreaterThan(4);
  }

  @Test
  void changelogThatIsStoppedAcrossAllUpkeepMissesNoChange() throws Exception {
    String keyed = " (id INT PRIMARY KEY NOT ENFORCED, v STRING) ";
    sql.run("CREATE TABLE t" + keyed + SHORT_LOG, "CREATE TABLE copied" + keyed);
    sql.run("INSERT INTO t VALUES (1, 'a'), (2, 'a'), (3, 'a')");
    copyUntilCaughtUp(", 'scan.changelog' = 'true'");

    sql.run("INSERT INTO t VALUES (1, 'b'), (4, 'b')", "DELETE FROM t WHERE id = 2");
    runAllUpkeep();
    copyUntilCaughtUp(", 'scan.changelog' = 'true'");

    assertThat(sql.query("SELECT * FROM copied")).containsExactlyInAnyOrder("1, b", "3, a", "4, b");
  }

  @Test
  void expiredConsumerKeepsNothingAndSaysSoUntilItIsResetOrDropped() {
    sql.run("CREATE TABLE t (id INT) " + SHORT_LOG, "INSERT INTO t VALUES (1)");
    String tableId = latest("t").metadata().id();
    Instant stopped = Instant.now().minus(Duration.ofDays(8));
    consumers()
        .put(
            new ConsumerRecord(
                "billing",
                tableId,
                ConsumerPosition.atCommit(1),
                stopped,
                Duration.ofDays(7),
                "a job"));
    sql.run("INSERT INTO t VALUES (2)");
    SqlSession stream = SqlSession.streaming().withCatalog(warehouse);
    String read =
        "SELECT id FROM t /*+ OPTIONS('consumer-id' = 'billing', 'endingVersion' = '2') */";

    assertThat(latest("t").log().history().earliestCommit()).isEqualTo(2);
    assertThatThrownBy(() -> stream.query(read))
        .hasMessageContainingAll("'billing'", "yet to read version 1", "It expired at");
    assertThatThrownBy(() -> sql.run("CALL sys.reset_consumer('t', 'billing', 1)"))
        .hasMessageContaining("versions 2 to 2");
    assertThat(sql.query("CALL sys.reset_consumer('t', 'billing', 2)"))
        .containsExactly("billing, 2, false");
    assertThat(stream.query(read)).containsExactly("2");
    assertThat(sql.query("CALL sys.reset_consumer(`table` => 't', consumer_id => 'all')"))
        .containsExactly("all, 2, true");
    assertThat(stream.query(read.replace("billing", "all"))).containsExactlyInAnyOrder("1", "2");

    sql.run("CALL sys.drop_consumer('t', 'billing')");
    assertThatThrownBy(() -> sql.run("CALL sys.drop_consumer('t', 'billing')"))
        .hasMessageContaining("It has [all]");
  }

  /** Starts a job without state, and cancels it once its record is at the table's end. */
  private void copyUntilCaughtUp(String options) throws Exception {
    JobClient job =
        SqlSession.streaming()
            .withCatalog(warehouse)
            .start(
                "INSERT INTO copied SELECT * FROM t /*+ OPTIONS('consumer-id' = 'billing', 'consumer.expiration-time' = '7 d'%s) */"
                    .formatted(options))
            .getJobClient()
            .orElseThrow();
    ConsumerPosition end = ConsumerPosition.atCommit(latest("t").version() + 1);
    while (consumers().find("billing").filter(record -> record.next().equals(end)).isEmpty()) {
      assertThat(job.getJobStatus().get().isTerminalState()).isFalse();
      Thread.sleep(5);
    }
    job.cancel().get();
  }

  /** Returns the number of files that VACUUM deleted. */
  private long runAllUpkeep() {
    sql.run("OPTIMIZE t");
    Row report = sql.rows("VACUUM t RETAIN 0 HOURS FORCE").get(0);
    sql.run("CALL sys.checkpoint('t')", "CALL sys.clean_log('t')");
    return report.<Long>getFieldAs("num_deleted_files");
  }

  private Consumers consumers() {
    return new Consumers(latest("t").table());
  }
}
