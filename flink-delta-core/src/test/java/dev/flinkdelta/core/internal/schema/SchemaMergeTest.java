package dev.flinkdelta.core.internal.schema;

import static dev.flinkdelta.core.testing.TableTexts.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaMergeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a integer!       | A integer; b string! | false | `a` INT NOT NULL, `b` STRING
          a integer; b date | c long; a integer   | false | `a` INT, `b` DATE, `c` BIGINT
          a integer        | a long               | false | `a` INT
          a {'type':'struct','fields':[{'name':'x','type':'long'}]} | a {'type':'struct','fields':[{'name':'y','type':'date','nullable':false}]} | false | `a` ROW<`x` BIGINT, `y` DATE>
          a {'type':'array','elementType':'long'} | a string | true | `a` ARRAY<BIGINT>
          """)
  void newFieldsAreAddedAsNullableAndAllElseStays(
      String table, String job, boolean widen, String merged) {
    StructType result = new SchemaMerge(widen).struct(schema(table), schema(job));
    assertThat(result).hasToString("ROW<" + merged + ">");
    assertThat(result.field(0).metadata()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          byte          | short         | true
          integer       | long          | true
          long          | integer       | false
          integer       | double        | true
          long          | double        | false
          integer       | float         | false
          float         | double        | true
          date          | timestamp_ntz | true
          date          | timestamp     | false
          binary        | string        | false
          decimal(5,2)  | decimal(7,4)  | true
          decimal(5,2)  | decimal(6,4)  | false
          byte          | decimal(10,0) | true
          byte          | decimal(9,0)  | false
          long          | decimal(22,2) | true
          long          | decimal(21,2) | false
          """)
  void onlyTheProtocolsWideningsAreMadeAndRecorded(String from, String to, boolean widens) {
    StructField merged =
        new SchemaMerge(true).struct(schema("a " + from), schema("a " + to)).field(0);
    assertThat(merged.type()).isEqualTo(schema("a " + (widens ? to : from)).field(0).type());
    assertThat(merged.metadata().get(StructField.TYPE_CHANGES))
        .isEqualTo(widens ? "[{\"fromType\":\"%s\",\"toType\":\"%s\"}]".formatted(from, to) : null);
  }

  @Test
  void changesInsideMapsAndArraysAreAppendedWithTheirPaths() {
    String map = "m {'type':'map','keyType':'%s','valueType':{'type':'array','elementType':'%s'}}";
    SchemaMerge merge = new SchemaMerge(true);
    StructType once =
        merge.struct(
            schema(map.formatted("byte", "float")), schema(map.formatted("byte", "double")));
    StructType twice = merge.struct(once, schema(map.formatted("long", "float")));
    assertThat(
            Json.parse(twice.field(0).metadata().get(StructField.TYPE_CHANGES))
                .findValuesAsText("fieldPath"))
        .containsExactly("value.element", "key");
  }
}
