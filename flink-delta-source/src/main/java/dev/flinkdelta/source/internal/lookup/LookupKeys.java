package dev.flinkdelta.source.internal.lookup;

import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Turns the join keys of a row into bytes, which are the same exactly when Flink's {@code =} holds.
 * So both zeros are one key, trailing spaces count, and a key with a NULL or a NaN has no bytes.
 * Any thread may use it.
 */
final class LookupKeys implements Serializable {
  private static final long serialVersionUID = 1L;

  private final KeyEncoder flat;
  private final KeyEncoder.Column[] inexact;
  private final KeyEncoder.Column[] nested;

  /** Takes the positions of the keys in rows of a type. */
  LookupKeys(RowType type, List<Integer> fields) {
    List<KeyEncoder.Column> columns =
        fields.stream().map(at -> new KeyEncoder.Column("", at, type.getTypeAt(at))).toList();
    this.flat = new KeyEncoder(columns.stream().filter(key -> key.form() != null).toList(), null);
    this.inexact =
        columns.stream().filter(key -> isInexact(key.type())).toArray(KeyEncoder.Column[]::new);
    this.nested =
        columns.stream().filter(key -> key.form() == null).toArray(KeyEncoder.Column[]::new);
  }

  /** Tells whether different keys always have different hashes. */
  boolean hashIsUnique() {
    return nested.length == 0 && flat.hashIsUnique();
  }

  /** Encodes and hashes a row's key. Returns false if it can match no row of a table. */
  boolean encode(RowData row, RowKey into) {
    if (!flat.encodeKey(row, into.key)) {
      return false;
    }
    for (KeyEncoder.Column key : inexact) {
      if (matchesNothing(row, key.index(), key.type())) {
        return false;
      }
    }
    for (KeyEncoder.Column key : nested) {
      Object value = RowData.createFieldGetter(key.type(), key.index()).getFieldOrNull(row);
      if (value == null || !append(value, key.type(), into.key)) {
        return false;
      }
    }
    into.hash = into.key.hash();
    return true;
  }

  private static boolean isInexact(LogicalType type) {
    return type.isAnyOf(LogicalTypeFamily.APPROXIMATE_NUMERIC, LogicalTypeFamily.TIMESTAMP);
  }

  /** A table's timestamps are whole microseconds, and the encoder would drop the rest. */
  private static boolean matchesNothing(RowData row, int at, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case FLOAT -> Float.isNaN(row.getFloat(at));
      case DOUBLE -> Double.isNaN(row.getDouble(at));
      default ->
          row.getTimestamp(at, LogicalTypeChecks.getPrecision(type)).getNanoOfMillisecond() % 1000
              != 0;
    };
  }

  /** Inside a row, an array or a map, NULL equals NULL. Each value ends with its length. */
  private static boolean append(@Nullable Object value, LogicalType type, WordBuffer into) {
    if (value == null) {
      into.appendWord(-1);
      return true;
    }
    int start = into.length();
    List<LogicalType> parts = type.getChildren();
    boolean comparable = true;
    if (value instanceof RowData row) {
      for (int i = 0; i < parts.size(); i++) {
        Object field = RowData.createFieldGetter(parts.get(i), i).getFieldOrNull(row);
        comparable &= append(field, parts.get(i), into);
      }
    } else if (value instanceof ArrayData array) {
      for (int i = 0; i < array.size(); i++) {
        comparable &= appendElement(array, i, parts.get(0), into);
      }
    } else if (value instanceof MapData map) {
      comparable = appendMap(map, parts, into);
    } else {
      comparable = appendScalar(GenericRowData.of(value), type, into);
    }
    into.appendWord(into.length() - start);
    return comparable;
  }

  private static boolean appendElement(ArrayData array, int at, LogicalType type, WordBuffer into) {
    return append(ArrayData.createElementGetter(type).getElementOrNull(array, at), type, into);
  }

  /** The order of a map's entries does not count. */
  private static boolean appendMap(MapData map, List<LogicalType> types, WordBuffer into) {
    byte[][] entries = new byte[map.size()][];
    WordBuffer entry = new WordBuffer();
    for (int i = 0; i < entries.length; i++) {
      entry.clear();
      if (!appendElement(map.keyArray(), i, types.get(0), entry)
          || !appendElement(map.valueArray(), i, types.get(1), entry)) {
        return false;
      }
      entries[i] = entry.toByteArray();
    }
    Arrays.sort(entries, Arrays::compare);
    for (byte[] bytes : entries) {
      into.append(bytes, 0, bytes.length);
    }
    return true;
  }

  private static boolean appendScalar(RowData value, LogicalType type, WordBuffer into) {
    KeyEncoder.Column column = new KeyEncoder.Column("", 0, type);
    byte[] bytes;
    if (column.form() == null) {
      // A VARIANT, which is compared by its bytes.
      BinaryRowData binary = new RowDataSerializer(type).toBinaryRow(value);
      bytes = BinarySegmentUtils.copyToBytes(binary.getSegments(), 0, binary.getSizeInBytes());
    } else {
      WordBuffer encoded = new WordBuffer();
      new KeyEncoder(List.of(column), null).encodeKey(value, encoded);
      bytes = encoded.toByteArray();
    }
    into.append(bytes, 0, bytes.length);
    return !(isInexact(type) && matchesNothing(value, 0, type));
  }
}
