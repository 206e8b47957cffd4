package dev.flinkdelta.table.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.testing.TestCluster;
import java.nio.file.Path;
import java.util.List;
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

  protected void assertRefused(String statement, String... partsOfMessage) {
    assertThatThrownBy(() -> sql.run(statement), "%s", statement)
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll(partsOfMessage);
  }
}
