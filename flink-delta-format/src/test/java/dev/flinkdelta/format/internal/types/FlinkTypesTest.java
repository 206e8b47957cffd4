package dev.flinkdelta.format.internal.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.testing.RandomData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FlinkTypesTest {
  @Test
  void everyDeltaTypeSurvivesTheWayThroughFlink() {
    StructType schema = new RandomData(1).schema(300, false);

    assertThat(FlinkTypes.toDelta(FlinkTypes.toFlink(schema))).isEqualTo(schema);
  }

  @Test
  void lengthsAndPrecisionsComeBackAtTheirWidest() {
    RowType declared = parse("a CHAR(1) 'note', b BINARY(1), c TIMESTAMP(3), d TIMESTAMP_LTZ(0)");

    assertThat(FlinkTypes.toFlink(FlinkTypes.toDelta(declared)).getFields())
        .isEqualTo(
            parse("a STRING 'note', b BYTES, c TIMESTAMP(6), d TIMESTAMP_LTZ(6)").getFields());
  }

  @ParameterizedTest
  @ValueSource(strings = {"TIME(0)", "MULTISET<INT>", "TIMESTAMP_LTZ(9)", "INTERVAL YEAR(2)"})
  void aTypeThatDeltaLacksIsRefusedByName(String type) {
    assertThatThrownBy(() -> FlinkTypes.toDelta(parse("s ROW<a ARRAY<" + type + ">>")))
        .isInstanceOf(DeltaException.class)
        .hasMessageContaining("`s.a.element` is " + type);
  }

  private static RowType parse(String columns) {
    return (RowType)
        LogicalTypeParser.parse("ROW<" + columns + ">", FlinkTypesTest.class.getClassLoader());
  }
}
