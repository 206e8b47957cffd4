package dev.flinkdelta.cdc.internal;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.debezium.DebeziumValues;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.flink.cdc.common.data.ArrayData;
import org.apache.flink.cdc.common.data.DateData;
import org.apache.flink.cdc.common.data.LocalZonedTimestampData;
import org.apache.flink.cdc.common.data.MapData;
import org.apache.flink.cdc.common.data.RecordData;
import org.apache.flink.cdc.common.data.TimeData;
import org.apache.flink.cdc.common.data.ZonedTimestampData;
import org.apache.flink.cdc.common.types.DataField;
import org.apache.flink.cdc.common.types.DataTypeChecks;
import org.apache.flink.cdc.common.types.DataTypeRoot;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * What a type of Flink CDC becomes in Delta.
 *
 * @param type is nullable at every level, because a source may stop sending a column
 * @param values turns a value of Flink CDC that is not null into Flink's form of {@code type}
 */
record TypeMapping(DataType type, UnaryOperator<Object> values) {
  /**
   * Returns the mapping of a type, or refuses it.
   *
   * @param column the name that a refusal gives
   */
  static TypeMapping of(org.apache.flink.cdc.common.types.DataType type, String column) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> same(PrimitiveType.BOOLEAN);
      case TINYINT -> same(PrimitiveType.BYTE);
      case SMALLINT -> same(PrimitiveType.SHORT);
      case INTEGER -> same(PrimitiveType.INTEGER);
      case BIGINT -> same(PrimitiveType.LONG);
      case FLOAT -> same(PrimitiveType.FLOAT);
      case DOUBLE -> same(PrimitiveType.DOUBLE);
      case BINARY, VARBINARY -> same(PrimitiveType.BINARY);
      case CHAR, VARCHAR -> new TypeMapping(PrimitiveType.STRING, TypeMapping::text);
      case DECIMAL -> decimal(DataTypeChecks.getPrecision(type), DataTypeChecks.getScale(type));
      case DATE -> new TypeMapping(PrimitiveType.DATE, TypeMapping::date);
      case TIME_WITHOUT_TIME_ZONE -> new TypeMapping(PrimitiveType.STRING, TypeMapping::time);
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          new TypeMapping(PrimitiveType.TIMESTAMP_NTZ, TypeMapping::timestamp);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          new TypeMapping(
              PrimitiveType.TIMESTAMP,
              value -> instant(((LocalZonedTimestampData) value).toInstant()));
      case TIMESTAMP_WITH_TIME_ZONE ->
          new TypeMapping(
              PrimitiveType.TIMESTAMP, value -> instant(((ZonedTimestampData) value).toInstant()));
      case VARIANT -> new TypeMapping(PrimitiveType.VARIANT, value -> Variants.convert(value));
      case ARRAY -> array(Elements.of(type.getChildren().get(0), column));
      case MAP ->
          map(
              Elements.of(type.getChildren().get(0), column),
              Elements.of(type.getChildren().get(1), column));
      case ROW -> row(((org.apache.flink.cdc.common.types.RowType) type).getFields(), column + ".");
    };
  }

  /** Returns the mapping of a record with these fields to a {@code RowData}. */
  static TypeMapping row(List<DataField> fields, String prefix) {
    List<StructField> columns = new ArrayList<>();
    List<RecordData.FieldGetter> getters = new ArrayList<>();
    List<TypeMapping> mappings = new ArrayList<>();
    for (DataField field : fields) {
      TypeMapping mapping = of(field.getType(), prefix + field.getName());
      getters.add(RecordData.createFieldGetter(field.getType().nullable(), columns.size()));
      mappings.add(mapping);
      columns.add(
          new StructField(field.getName(), mapping.type, true)
              .withMetadataText(StructField.COMMENT, field.getDescription()));
    }
    return new TypeMapping(
        new StructType(columns),
        value -> {
          GenericRowData row = new GenericRowData(getters.size());
          for (int i = 0; i < row.getArity(); i++) {
            row.setField(
                i, mappings.get(i).convert(getters.get(i).getFieldOrNull((RecordData) value)));
          }
          return row;
        });
  }

  @Nullable Object convert(@Nullable Object value) {
    return value == null ? null : values.apply(value);
  }

  private static TypeMapping same(DataType type) {
    return new TypeMapping(type, UnaryOperator.identity());
  }

  private static StringData text(Object value) {
    return StringData.fromBytes(((org.apache.flink.cdc.common.data.StringData) value).toBytes());
  }

  private static TypeMapping decimal(int precision, int scale) {
    return new TypeMapping(
        new DecimalType(precision, scale),
        value -> {
          var decimal = (org.apache.flink.cdc.common.data.DecimalData) value;
          return decimal.isCompact()
              ? DecimalData.fromUnscaledLong(decimal.toUnscaledLong(), precision, scale)
              : DecimalData.fromBigDecimal(decimal.toBigDecimal(), precision, scale);
        });
  }

  /** In an array, a date is a plain number of days, and a time one of milliseconds. */
  private static Object date(Object value) {
    return value instanceof DateData date ? date.toEpochDay() : value;
  }

  private static StringData time(Object value) {
    int millis = value instanceof TimeData time ? time.toMillisOfDay() : (Integer) value;
    return StringData.fromString(DebeziumValues.time(TimeUnit.MILLISECONDS.toNanos(millis)));
  }

  private static TimestampData timestamp(Object value) {
    var time = (org.apache.flink.cdc.common.data.TimestampData) value;
    return TimestampData.fromEpochMillis(
        time.getMillisecond(), time.getNanoOfMillisecond() / 1000 * 1000);
  }

  private static TimestampData instant(Instant time) {
    return TimestampData.fromInstant(time.truncatedTo(ChronoUnit.MICROS));
  }

  private static TypeMapping array(Elements elements) {
    return new TypeMapping(
        new ArrayType(elements.mapping.type, true),
        value -> new GenericArrayData(elements.convert((ArrayData) value)));
  }

  private static TypeMapping map(Elements keys, Elements values) {
    return new TypeMapping(
        new MapType(keys.mapping.type, values.mapping.type, true),
        value -> {
          @Nullable Object[] from = keys.convert(((MapData) value).keyArray());
          @Nullable Object[] to = values.convert(((MapData) value).valueArray());
          Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
          for (int i = 0; i < from.length; i++) {
            entries.put(from[i], to[i]);
          }
          return new GenericMapData(entries);
        });
  }

  /** The elements of an array, or the keys or values of a map. */
  private record Elements(ArrayData.ElementGetter getter, TypeMapping mapping) {
    static Elements of(org.apache.flink.cdc.common.types.DataType type, String column) {
      if (type.isAnyOf(DataTypeRoot.VARIANT, DataTypeRoot.TIMESTAMP_WITH_TIME_ZONE)) {
        throw new DeltaException(
            "Column `%s` has %s in an array or a map, from where Flink CDC cannot read it. Leave the column out with a transform."
                .formatted(column, type.nullable().asSummaryString()));
      }
      return new Elements(
          ArrayData.createElementGetter(type.nullable()), TypeMapping.of(type, column));
    }

    @Nullable Object[] convert(ArrayData array) {
      @Nullable Object[] elements = new Object[array.size()];
      for (int i = 0; i < elements.length; i++) {
        elements[i] = mapping.convert(getter.getElementOrNull(array, i));
      }
      return elements;
    }
  }

  /** A class of its own that is loaded only when used, because Flink 1.20 lacks the type. */
  private static final class Variants {
    static Object convert(Object value) {
      var variant = (org.apache.flink.cdc.common.types.variant.BinaryVariant) value;
      return new org.apache.flink.types.variant.BinaryVariant(
          variant.getValue(), variant.getMetadata());
    }
  }
}
