package dev.flinkdelta.core.internal.schema;

import static dev.flinkdelta.core.testing.TableTexts.properties;
import static dev.flinkdelta.core.testing.TableTexts.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MetadataChangesTest {
  private static final Location TABLE = Location.parse("/t");
  private static final String VECTOR =
      "{'type':'udt','class':'x.VectorUDT','sqlType':{'type':'struct','fields':[{'name':'size','type':'integer','nullable':true,'metadata':{}}]}}";

  private static Metadata table(String columns, String partitions, String properties) {
    return Metadata.create(
        schema(columns),
        partitions == null ? List.of() : List.of(partitions.split(",")),
        properties(properties));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a long; A long            |     |                                 | used twice
          a=b long                  |     |                                 | columnMapping.mode
          a {'type':'struct'}       |     |                                 | at least one column
          _change_type string       |     | delta.enableChangeDataFeed=true | change data feed
          a long                    | a   |                                 | every column
          a long; b long            | a,A |                                 | one twice
          a long; b long            | c   |                                 | not among
          a long; b variant         | b   |                                 | single values
          a long; b long            | b   | delta.feature.clustering=supported | cannot be partitioned
          a double                  |     | parquet.bloom.filter.columns=a  | names `a`
          a long                    |     | delta.rowTrackingSuspended=true | managed
          a long                    |     | delta.inCommitTimestampEnablementVersion=5 | managed
          a long                    |     | delta.rowTracking.materializedRowIdColumnName=A | no other column
          """)
  void aNewTableIsRefused(String columns, String partitions, String properties, String cause) {
    assertThatThrownBy(
            () -> MetadataChanges.prepare(TABLE, null, table(columns, partitions, properties)))
        .hasMessageContainingAll("Cannot create", "/t", cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          delta.columnMapping.mode=name | | only from 'none' to 'name'
          | delta.columnMapping.mode=id | only from 'none' to 'name'
          delta.inCommitTimestampEnablementVersion=3 | | managed
          delta.inCommitTimestampEnablementTimestamp=3 | delta.inCommitTimestampEnablementTimestamp=4 | managed
          delta.requireCheckpointProtectionBeforeVersion=3 | | managed
          delta.rowTracking.materializedRowIdColumnName=x | delta.rowTracking.materializedRowIdColumnName=y | managed
          delta.rowTracking.materializedRowCommitVersionColumnName=x | | managed
          """)
  void aChangeOfPropertiesIsRefused(String before, String after, String cause) {
    assertThatThrownBy(
            () ->
                MetadataChanges.prepare(
                    TABLE, table("a long", null, before), table("a long", null, after)))
        .hasMessageContainingAll("Cannot change", cause);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a=b long            |
          a {'type':'struct'} |
          a long              | a
          """)
  void whatAnotherEngineStoredIsNotJudged(String columns, String partitions) {
    Metadata stored = table(columns, partitions, "delta.future=1");
    Metadata changed = stored.withProperty("owner", "me");
    assertThat(MetadataChanges.prepare(TABLE, stored, changed)).isEqualTo(changed);
  }

  @Test
  void aReplacedTableKeepsItsIdAndItsBookkeepingAndNeverReusesAColumnId() {
    Metadata old =
        MetadataChanges.prepare(
            TABLE,
            null,
            table(
                "a long; b long",
                null,
                "delta.columnMapping.mode=id, delta.enableRowTracking=true, owner=me"));
    Metadata next =
        MetadataChanges.prepare(
            TABLE, old, MetadataChanges.replacement(old, table("a long", null, null), Set.of()));
    assertThat(next.id()).isEqualTo(old.id());
    assertThat(next.schema().field(0).fieldId()).hasValue(3);
    assertThat(TableProperties.ROW_ID_COLUMN.get(next))
        .startsWith("_row-id-col-")
        .isEqualTo(TableProperties.ROW_ID_COLUMN.get(old));
    assertThat(next.configuration()).doesNotContainKeys("owner", "delta.enableRowTracking");
    assertThat(MetadataChanges.prepare(TABLE, old, next)).isEqualTo(next);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        VECTOR,
        "{'type':'array','elementType':" + VECTOR + ",'containsNull':true}",
        "{'type':'map','keyType':'varchar(3)','valueType':"
            + VECTOR
            + ",'valueContainsNull':true,'future':[1.50]}"
      })
  void aTypeIsWrittenBackAsItWasEvenOnceColumnsAreMapped(String type) {
    Metadata stored = table("a long; v " + type, null, null);
    Metadata next =
        MetadataChanges.prepare(
            TABLE, stored, stored.withProperty("delta.columnMapping.mode", "name"));
    assertThat(SchemaJson.write(next.schema()))
        .contains("\"name\":\"v\",\"type\":" + type.replace('\'', '"'));
    assertThat(TableProperties.MAX_COLUMN_ID.get(next)).isEqualTo(2);
    assertThat(SchemaJson.parse(SchemaJson.write(next.schema()))).isEqualTo(next.schema());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          A,b  | a    | integer | A,b
          A,b  | z    | long    | z, b
          a,b  | a    | double  | b
          a    | z    | double  |
          a,b  |      |         | b
          a,no | z    | integer | z, no
          """)
  void bloomFiltersFollowTheirColumns(String listed, String name, String type, String expected) {
    String key = TableProperties.BLOOM_FILTER_COLUMNS.key();
    Metadata stored =
        MetadataChanges.prepare(
                TABLE, null, table("a integer; b string", null, "delta.columnMapping.mode=name"))
            .withProperty(key, listed);
    StructType changed = StructType.of(stored.schema().field(1));
    if (name != null) {
      changed =
          changed.add(
              stored
                  .schema()
                  .field(0)
                  .withName(name)
                  .withType(schema("c " + type).field(0).type()));
    }

    Metadata next = MetadataChanges.prepare(TABLE, stored, stored.withSchema(changed));

    assertThat(next.configuration().get(key)).isEqualTo(expected);
    assertThat(MetadataChanges.prepare(TABLE, stored, next)).isEqualTo(next);
  }

  @Test
  void aUserDefinedTypeGainsNoField() {
    Metadata stored = table("v " + VECTOR, null, null);
    StructType grown =
        new SchemaMerge(false)
            .struct(
                stored.schema(),
                schema("v {'type':'struct','fields':[{'name':'more','type':'long'}]}"));
    assertThatThrownBy(() -> MetadataChanges.prepare(TABLE, stored, stored.withSchema(grown)))
        .hasMessageContaining("`v` has a user-defined type");
  }
}
