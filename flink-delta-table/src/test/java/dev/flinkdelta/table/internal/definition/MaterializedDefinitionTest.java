package dev.flinkdelta.table.internal.definition;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.testing.TableTexts;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.CatalogMaterializedTable;
import org.apache.flink.table.catalog.CatalogMaterializedTable.LogicalRefreshMode;
import org.apache.flink.table.catalog.CatalogMaterializedTable.RefreshStatus;
import org.apache.flink.table.catalog.CatalogTable;
import org.junit.jupiter.api.Test;

class MaterializedDefinitionTest {
  /** Format 1, as released. Every later release must read it. */
  private static final String STORED =
      """
      {"format":1,"name":"db.m","query":"SELECT 1","originalQuery":null,"freshness":"90",\
      "unit":"MINUTE","mode":"CONTINUOUS","status":"SUSPENDED","handlerDescription":"job 7",\
      "handler":"AQI=","types":{"a":"VARCHAR(5)","b":"CHAR(1)"}}""";

  @Test
  void storedFormatIsReadAndWrittenAgain() {
    // Another engine has since made b a number.
    Metadata metadata = with(STORED);
    MaterializedDefinition definition = MaterializedDefinition.in(metadata).orElseThrow();

    CatalogMaterializedTable table =
        definition.describe(
            CatalogTable.newBuilder().schema(FlinkSchemas.of(metadata)).build(), metadata);

    assertThat(definition.toJson()).isEqualTo(STORED);
    assertThat(table.getDefinitionQuery()).isEqualTo("SELECT 1");
    assertThat(table.getDefinitionFreshness().toDuration()).hasMinutes(90);
    assertThat(table.getLogicalRefreshMode()).isEqualTo(LogicalRefreshMode.CONTINUOUS);
    assertThat(table.getRefreshStatus()).isEqualTo(RefreshStatus.SUSPENDED);
    assertThat(table.getSerializedRefreshHandler()).containsExactly(1, 2);
    assertThat(table.getUnresolvedSchema().getColumns())
        .map(Object::toString)
        .containsExactly("`a` VARCHAR(5)", "`b` INT");
  }

  @Test
  void everyCutOrLaterDefinitionLeavesAPlainTable() {
    for (int length = 0; length < STORED.length(); length++) {
      assertThat(MaterializedDefinition.in(with(STORED.substring(0, length)))).isEmpty();
    }
    assertThat(MaterializedDefinition.in(with(STORED.replace(":1,", ":2,")))).isEmpty();
    assertThat(MaterializedDefinition.in(with(STORED.replace("SUSPENDED", "LOST")))).isEmpty();
  }

  private static Metadata with(String definition) {
    return Metadata.create(
        TableTexts.schema("a string; b integer"),
        List.of(),
        Map.of("flink.materializedTable", definition));
  }
}
