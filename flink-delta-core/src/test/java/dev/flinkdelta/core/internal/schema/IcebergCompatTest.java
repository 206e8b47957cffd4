package dev.flinkdelta.core.internal.schema;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.NestedIds;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergCompatTest {
  private static final String COMPAT = "delta.enableIcebergCompatV2";
  private static final String FORMATS = "delta.universalFormat.enabledFormats";
  private static final StructField NESTED =
      new StructField(
          "m",
          new MapType(PrimitiveType.INTEGER, new ArrayType(PrimitiveType.STRING, true), true),
          true);

  @TempDir Path dir;

  @Test
  void aNewTableGetsColumnMappingAndTheFeature() {
    Snapshot table = Logs.create(dir, COMPAT, "true");
    assertThat(table.metadata().configuration()).containsEntry("delta.columnMapping.mode", "name");
    assertThat(table.protocol().writerFeatures()).contains("icebergCompatV2", "columnMapping");
    assertThat(table.protocol().minReaderVersion()).isEqualTo(2);
  }

  @Test
  void nestedIdsAreNewOnesAndOutlastAnEditThatLeavesThemOut() {
    Snapshot table = Logs.create(dir, COMPAT, "true");
    Metadata grown =
        prepare(table.metadata(), table.metadata().withSchema(table.schema().add(NESTED)));
    StructField field = grown.schema().field(2);
    String name = field.physicalName();
    assertThat(NestedIds.of(field))
        .isEqualTo(Map.of(name + ".key", 4, name + ".value", 5, name + ".value.element", 6));
    assertThat(TableProperties.MAX_COLUMN_ID.get(grown)).isEqualTo(6);
    StructType bare =
        Types.mapFields(grown.schema(), each -> each.withMetadataJson(NestedIds.KEY, null));
    assertThat(prepare(grown, grown.withSchema(bare))).isEqualTo(grown);
  }

  @Test
  void metadataThatBreaksARuleIsRefused() {
    Metadata table =
        Logs.create(dir, COMPAT, "true", "delta.enableTypeWidening", "true").metadata();
    StructType decimal =
        new SchemaMerge(true)
            .struct(
                table.schema(), StructType.of(new StructField("id", new DecimalType(20, 0), true)));
    Map.of(
            "rules out deletion vectors", table.withProperty("delta.enableDeletionVectors", "true"),
            "`v` holds VARIANT",
                table.withSchema(
                    table.schema().add(new StructField("v", PrimitiveType.VARIANT, true))),
            "must stay partitioned by [p]", table.withSchema(table.schema(), List.of("id")),
            "Iceberg cannot follow the change of `id`", table.withSchema(decimal))
        .forEach(
            (message, changed) ->
                assertThatThrownBy(() -> prepare(table, changed)).hasMessageContaining(message));
    Metadata plain = Metadata.create(Logs.SCHEMA, List.of(), Map.of());
    assertThatThrownBy(() -> prepare(plain, plain.withProperty(COMPAT, "true")))
        .hasMessageContaining("needs column mapping");
    assertThatThrownBy(() -> prepare(plain, plain.withProperty(FORMATS, "iceberg")))
        .hasMessageContaining(COMPAT);
  }

  @Test
  void aFileWithoutARowCountIsRefused() {
    Snapshot table = Logs.create(dir, COMPAT, "true");
    assertThatThrownBy(() -> Logs.commit(table, file(table).withStats(null)))
        .hasMessageContaining("f has no row count");
  }

  @Test
  void withoutItsJarUniFormCanOnlyBeTurnedOff() throws IOException {
    Snapshot made = Logs.create(dir, COMPAT, "true");
    Files.writeString(
        Path.of(made.log().commitFile(1).path()),
        ActionJson.write(made.metadata().withProperty(FORMATS, "iceberg")));
    Snapshot table = made.log().latest();
    assertThatThrownBy(() -> Logs.commit(table, file(table)))
        .hasMessageContainingAll(dir.toString(), "-iceberg.jar", FORMATS);
    Snapshot off =
        Transaction.on(table)
            .metadata(table.metadata().withProperty(COMPAT, "false"))
            .commit()
            .snapshot();
    assertThat(off.metadata().configuration()).doesNotContainKey(FORMATS);
    assertThat(Logs.paths(Logs.commit(off, file(off)))).containsExactly("f");
  }

  private static AddFile file(Snapshot table) {
    return Logs.file("f", "a")
        .withPartitionValues(Map.of(table.schema().field(1).physicalName(), "a"));
  }

  private Metadata prepare(Metadata previous, Metadata wanted) {
    return MetadataChanges.prepare(Location.of(dir), previous, wanted);
  }
}
