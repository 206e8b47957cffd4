package dev.flinkdelta.cdc.internal;

import static org.apache.flink.cdc.common.types.DataTypes.ARRAY;
import static org.apache.flink.cdc.common.types.DataTypes.BIGINT;
import static org.apache.flink.cdc.common.types.DataTypes.BINARY;
import static org.apache.flink.cdc.common.types.DataTypes.BOOLEAN;
import static org.apache.flink.cdc.common.types.DataTypes.CHAR;
import static org.apache.flink.cdc.common.types.DataTypes.DATE;
import static org.apache.flink.cdc.common.types.DataTypes.DECIMAL;
import static org.apache.flink.cdc.common.types.DataTypes.DOUBLE;
import static org.apache.flink.cdc.common.types.DataTypes.FIELD;
import static org.apache.flink.cdc.common.types.DataTypes.FLOAT;
import static org.apache.flink.cdc.common.types.DataTypes.INT;
import static org.apache.flink.cdc.common.types.DataTypes.MAP;
import static org.apache.flink.cdc.common.types.DataTypes.ROW;
import static org.apache.flink.cdc.common.types.DataTypes.SMALLINT;
import static org.apache.flink.cdc.common.types.DataTypes.STRING;
import static org.apache.flink.cdc.common.types.DataTypes.TIME;
import static org.apache.flink.cdc.common.types.DataTypes.TIMESTAMP;
import static org.apache.flink.cdc.common.types.DataTypes.TIMESTAMP_LTZ;
import static org.apache.flink.cdc.common.types.DataTypes.TIMESTAMP_TZ;
import static org.apache.flink.cdc.common.types.DataTypes.TINYINT;
import static org.apache.flink.cdc.common.types.DataTypes.VARBINARY;
import static org.apache.flink.cdc.common.types.DataTypes.VARCHAR;
import static org.apache.flink.cdc.common.types.DataTypes.VARIANT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.TestCluster;
import dev.flinkdelta.sink.testing.Table;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.flink.cdc.common.data.ArrayData;
import org.apache.flink.cdc.common.data.DateData;
import org.apache.flink.cdc.common.data.DecimalData;
import org.apache.flink.cdc.common.data.GenericArrayData;
import org.apache.flink.cdc.common.data.GenericMapData;
import org.apache.flink.cdc.common.data.LocalZonedTimestampData;
import org.apache.flink.cdc.common.data.TimeData;
import org.apache.flink.cdc.common.data.TimestampData;
import org.apache.flink.cdc.common.data.ZonedTimestampData;
import org.apache.flink.cdc.common.data.binary.BinaryStringData;
import org.apache.flink.cdc.common.event.AddColumnEvent;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.DataChangeEvent;
import org.apache.flink.cdc.common.event.Event;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.event.TableId;
import org.apache.flink.cdc.common.exceptions.UnsupportedSchemaChangeEventException;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.schema.Schema;
import org.apache.flink.cdc.common.types.DataType;
import org.apache.flink.cdc.common.types.DataTypeRoot;
import org.apache.flink.cdc.common.types.variant.BinaryVariantInternalBuilder;
import org.apache.flink.table.types.logical.LogicalType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestCluster.class)
class TypesTest {
  private static final TableId TABLE = TableId.tableId("types");

  /** A value of Flink CDC, and the type and the JSON that the table then has. */
  private record Case(DataType type, Object value, String deltaType, String json) {}

  private static List<Case> cases() throws IOException {
    String wide = "-1234567890123456789012345678.0123456789";
    LocalDateTime time = LocalDateTime.parse("1969-12-31T23:59:59.123456789");
    return List.of(
        new Case(BOOLEAN(), true, "BOOLEAN", "true"),
        new Case(TINYINT(), Byte.MIN_VALUE, "TINYINT", "-128"),
        new Case(SMALLINT(), Short.MIN_VALUE, "SMALLINT", "-32768"),
        new Case(INT(), Integer.MIN_VALUE, "INT", "-2147483648"),
        new Case(BIGINT(), Long.MIN_VALUE, "BIGINT", "-9223372036854775808"),
        new Case(FLOAT(), 1.5f, "FLOAT", "1.5"),
        new Case(DOUBLE(), -2.25, "DOUBLE", "-2.25"),
        new Case(CHAR(4), "ab", "STRING", "'ab'"),
        new Case(VARCHAR(20), "longer than Zoë", "STRING", "'longer than Zoë'"),
        new Case(BINARY(2), new byte[] {1, 2}, "BYTES", "'AQI='"),
        new Case(VARBINARY(9), new byte[0], "BYTES", "''"),
        new Case(DECIMAL(5, 2), decimal("-1.5", 5, 2), "DECIMAL(5, 2)", "'-1.50'"),
        new Case(DECIMAL(38, 10), decimal(wide, 38, 10), "DECIMAL(38, 10)", "'" + wide + "'"),
        new Case(DATE(), DateData.fromEpochDay(-1), "DATE", "'1969-12-31'"),
        new Case(TIME(3), TimeData.fromMillisOfDay(45_296_789), "STRING", "'12:34:56.789000'"),
        new Case(
            TIMESTAMP(9),
            TimestampData.fromLocalDateTime(time),
            "TIMESTAMP(6)",
            "'1969-12-31T23:59:59.123456'"),
        new Case(
            TIMESTAMP_LTZ(9),
            LocalZonedTimestampData.fromInstant(time.toInstant(ZoneOffset.UTC)),
            "TIMESTAMP_LTZ(6)",
            "'1969-12-31T23:59:59.123456Z'"),
        new Case(
            TIMESTAMP_TZ(9),
            ZonedTimestampData.fromOffsetDateTime(time.atOffset(ZoneOffset.ofHours(2))),
            "TIMESTAMP_LTZ(6)",
            "'1969-12-31T21:59:59.123456Z'"),
        new Case(ARRAY(DATE()), array(1, null), "ARRAY<DATE>", "['1970-01-02',null]"),
        new Case(ARRAY(TIME()), array(1000), "ARRAY<STRING>", "['00:00:01']"),
        new Case(
            MAP(STRING(), ARRAY(INT())),
            new GenericMapData(Map.of(BinaryStringData.fromString("k"), array(7))),
            "MAP<STRING, ARRAY<INT>>",
            "{'k':[7]}"),
        new Case(
            ROW(FIELD("x", INT().notNull()), FIELD("y", STRING())),
            Script.record(List.of(INT(), STRING()), 1, null),
            "ROW<`x` INT, `y` STRING>",
            "{'x':1,'y':null}"),
        new Case(
            VARIANT(),
            BinaryVariantInternalBuilder.parseJson("{\"a\":[1,\"b\"]}", false),
            "VARIANT",
            "{'a':[1,'b']}"));
  }

  private static DecimalData decimal(String text, int precision, int scale) {
    return DecimalData.fromBigDecimal(new BigDecimal(text), precision, scale);
  }

  private static ArrayData array(Integer... elements) {
    return new GenericArrayData(elements);
  }

  @Test
  void everyTypeArrivesWithItsValueAndWithNull(@TempDir Path lake) throws Exception {
    List<Case> cases = cases();
    assertThat(cases.stream().map(each -> each.type.getTypeRoot())).contains(DataTypeRoot.values());
    Schema.Builder schema = Schema.newBuilder();
    StringJoiner values = new StringJoiner(",", "{", "}");
    StringJoiner nulls = new StringJoiner(",", "{", "}");
    for (int i = 0; i < cases.size(); i++) {
      schema.physicalColumn("c" + i, cases.get(i).type);
      values.add("'c" + i + "':" + cases.get(i).json);
      nulls.add("'c" + i + "':null");
    }
    new Pipeline(lake)
        .run(
            new Script()
                .create(TABLE, schema)
                .insert(TABLE, cases.stream().map(Case::value).toArray())
                .insert(TABLE, new Object[cases.size()]));

    Table table = new Table(lake.resolve("types").toString());
    assertThat(table.json()).containsExactlyInAnyOrder(values.toString(), nulls.toString());
    assertThat(FlinkTypes.toFlink(table.latest().schema()).getChildren())
        .map(LogicalType::asSummaryString)
        .isEqualTo(cases.stream().map(Case::deltaType).toList());
  }

  @Test
  void aTypeThatFlinkCdcCannotReadIsRefusedByName() {
    Column column = Column.physicalColumn("c", ROW(FIELD("times", ARRAY(TIMESTAMP_TZ(3)))));
    SchemaChangeEvent add = new AddColumnEvent(TABLE, List.of(AddColumnEvent.last(column)));
    assertThatThrownBy(() -> new SchemaChangeCheck().applySchemaChange(add))
        .isInstanceOf(UnsupportedSchemaChangeEventException.class)
        .hasMessageContaining(
            "Cannot apply add.column to types. Column `c.times` has TIMESTAMP(3) WITH TIME ZONE");
  }

  @Test
  void aRowOfAnotherSchemaIsRefusedAndNotMisread() {
    EventDecoder decoder = new EventDecoder();
    Schema schema =
        Schema.newBuilder().physicalColumn("a", INT()).physicalColumn("b", INT()).build();
    decoder.decode(new CreateTableEvent(TABLE, schema), event -> {});
    Event row = DataChangeEvent.insertEvent(TABLE, Script.record(List.of(INT()), 1));
    assertThatThrownBy(() -> decoder.decode(row, event -> {}))
        .hasMessageContaining("a row of 1 columns while the table has 2");
  }
}
