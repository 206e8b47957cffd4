package dev.flinkdelta.table.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a batch session whose current catalog is on an empty warehouse. */
@ExtendWith(TestCluster.class)
public abstract class CatalogTestBase {
  @TempDir protected Path warehouse;
  @TempDir protected Path outside;
  protected SqlSession sql;

  @BeforeEach
  protected void openCatalog() {
    sql = newSession();
  }

  protected SqlSession newSession() {
    return SqlSession.batch().withCatalog(warehouse);
  }

  protected static Snapshot latest(Path table) {
    return TableRef.of(table.toString()).log().latest();
  }

  protected Snapshot latest(String table) {
    return latest(warehouse.resolve(table));
  }

  /** Returns the operations of a table's commits, newest first. */
  protected List<Object> operations(String table) {
    return sql.rows("DESCRIBE HISTORY " + table).stream()
        .map(row -> row.getField("operation"))
        .toList();
  }

  /** Waits for what a running job is about to do. */
  protected static void waitUntil(BooleanSupplier condition) {
    Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
    while (!condition.getAsBoolean()) {
      assertThat(Instant.now()).as("the time while waiting for a job").isBefore(deadline);
      LockSupport.parkNanos(20_000_000);
    }
  }

  protected void assertRefused(String statement, String... partsOfMessage) {
    assertThatThrownBy(() -> sql.run(statement), "%s", statement)
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll(partsOfMessage);
  }
}
