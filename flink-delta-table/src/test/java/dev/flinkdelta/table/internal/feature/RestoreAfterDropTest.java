package dev.flinkdelta.table.internal.feature;

import dev.flinkdelta.table.testing.CatalogTestBase;
import org.junit.jupiter.api.Test;

/** RESTORE to a version from before a feature was dropped. */
class RestoreAfterDropTest extends CatalogTestBase {
  @Test
  void rowIdsFromBeforeTheyStartedAnewDoNotComeBack() {
    sql.run(
        "CREATE TABLE t (n INT) WITH ('delta.enableRowTracking' = 'true')",
        "INSERT INTO t VALUES (1), (2)",
        "TRUNCATE TABLE t",
        "ALTER TABLE t DROP FEATURE rowTracking",
        "ALTER TABLE t SET ('delta.enableRowTracking' = 'true')");

    assertRefused("RESTORE t TO VERSION AS OF 1", "turned on again", "INSERT OVERWRITE");
  }
}
