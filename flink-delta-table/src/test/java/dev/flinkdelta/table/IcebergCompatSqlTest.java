package dev.flinkdelta.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.sink.internal.plan.SchemaDrift;
import dev.flinkdelta.sink.internal.state.WriteBasis;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.table.testing.CatalogTestBase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** This module's tests run without the jar for Iceberg. */
class IcebergCompatSqlTest extends CatalogTestBase {
  private static final String COMPAT = "'delta.enableIcebergCompatV2' = 'true'";

  @Test
  void whatWouldBreakTheRulesIsRefused() {
    assertRefused(
        "CREATE TABLE k (id INT PRIMARY KEY NOT ENFORCED) WITH (" + COMPAT + ")", "primary key");
    sql.run("CREATE TABLE t (id INT NOT NULL, p INT) PARTITIONED BY (p) WITH (" + COMPAT + ")");
    assertRefused("ALTER TABLE t ADD PRIMARY KEY (id) NOT ENFORCED", "deletion vectors");
    assertRefused("ALTER TABLE t DROP FEATURE columnMapping", "icebergCompatV2");
    assertRefused(
        "ALTER TABLE t SET ('delta.columnMapping.mode' = 'none')", "compatibility with Iceberg");
    assertRefused(
        "ALTER TABLE t SET ('delta.universalFormat.enabledFormats' = 'hudi')", "only 'iceberg'");
    assertThat(latest("t").version()).isZero();
  }

  @Test
  void filesFromBeforeTheRulesAreNotCommittedUnderThem() {
    sql.run("CREATE TABLE t (id INT) WITH ('delta.columnMapping.mode' = 'name')");
    Snapshot before = latest("t");
    WriteResult open =
        new WriteResult(before.table().root(), WriteBasis.appendTo(before), List.of(), List.of());
    sql.run("ALTER TABLE t SET (" + COMPAT + ")");
    assertThatThrownBy(() -> SchemaDrift.checkBeforeCheckpoint(latest("t"), List.of(open)))
        .hasMessageContainingAll("files that Iceberg can read", "restarts");
  }

  @Test
  void uniFormNeedsItsJar() throws IOException {
    sql.run("CREATE TABLE t (id INT) WITH (" + COMPAT + ")");
    assertRefused(
        "ALTER TABLE t SET ('delta.universalFormat.enabledFormats' = 'iceberg')", "-iceberg.jar");
    assertRefused(
        "REORG TABLE t APPLY (UPGRADE UNIFORM (ICEBERG_COMPAT_VERSION = 2))", "-iceberg.jar");
    Metadata bySpark =
        latest("t").metadata().withProperty("delta.universalFormat.enabledFormats", "iceberg");
    Files.writeString(Path.of(latest("t").log().commitFile(1).path()), ActionJson.write(bySpark));
    assertRefused("INSERT INTO t VALUES (1)", "-iceberg.jar");
    sql.run(
        "ALTER TABLE t UNSET TBLPROPERTIES ('delta.universalFormat.enabledFormats')",
        "INSERT INTO t VALUES (1)");
    assertThat(latest("t").files().toList()).singleElement().matches(IcebergCompat::isTagged);
  }
}
