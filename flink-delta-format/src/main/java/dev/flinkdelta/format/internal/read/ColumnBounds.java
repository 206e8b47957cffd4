package dev.flinkdelta.format.internal.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.format.internal.decode.LeafReader;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import dev.flinkdelta.format.internal.vector.Vector;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Reads a column's Parquet statistics as bounds in the table's type, where they can be trusted. */
final class ColumnBounds {
  private final ParquetField field;
  private final DataType type;
  private final Conversion conversion;
  private final boolean ordered;
  private final boolean signedInteger;

  ColumnBounds(ParquetFile file, ParquetField field, DataType type, CalendarRebase rebase) {
    this.field = field;
    this.type = type;
    this.conversion = Conversions.of(field, type, rebase);
    Type physical = field.physicalType();
    // INT96 has no order, and a change of calendar does not keep that of instants.
    boolean sorts = physical != Type.INT96 && !(rebase.dates() && type == PrimitiveType.TIMESTAMP);
    this.ordered = sorts && file.hasOrderedBounds(field);
    this.signedInteger =
        sorts
            && (physical == Type.INT32 || physical == Type.INT64)
            && StoredType.of(field).kind() != StoredType.Kind.UNSIGNED;
  }

  ParquetField field() {
    return field;
  }

  DataType type() {
    return type;
  }

  Bounds ofRowGroup(RowGroup group) {
    ColumnMetaData meta = ParquetFile.chunk(group, field).getMeta_data();
    if (!meta.isSetStatistics()) {
      return Bounds.UNKNOWN;
    }
    Statistics stats = meta.getStatistics();
    long nulls = stats.isSetNull_count() ? stats.getNull_count() : -1;
    if (nulls == group.getNum_rows()) {
      return Bounds.ALL_NULL;
    } else if (ordered && stats.isSetMin_value() && stats.isSetMax_value()) {
      return bounds(stats.bufferForMin_value(), stats.bufferForMax_value(), nulls);
    } else if (signedInteger && stats.isSetMin() && stats.isSetMax()) {
      return bounds(stats.bufferForMin(), stats.bufferForMax(), nulls);
    }
    return new Bounds(null, null, nulls != 0, true);
  }

  List<Bounds> ofPages(ColumnIndex index) {
    List<Bounds> pages = new ArrayList<>();
    for (int page = 0; page < index.getNull_pagesSize(); page++) {
      long nulls = index.isSetNull_counts() ? index.getNull_counts().get(page) : -1;
      if (index.getNull_pages().get(page)) {
        // A writer with statistics turned off may mark every page so, without counting NULLs.
        pages.add(nulls > 0 ? Bounds.ALL_NULL : Bounds.UNKNOWN);
      } else if (ordered) {
        pages.add(bounds(index.getMin_values().get(page), index.getMax_values().get(page), nulls));
      } else {
        pages.add(new Bounds(null, null, nulls != 0, true));
      }
    }
    return pages;
  }

  private Bounds bounds(ByteBuffer minBytes, ByteBuffer maxBytes, long nulls) {
    Object min = value(minBytes);
    Object max = value(maxBytes);
    boolean usable =
        min != null
            && max != null
            && !Values.isNaN(min)
            && !Values.isNaN(max)
            && Values.compare(min, max) <= 0;
    return new Bounds(usable ? min : null, usable ? max : null, nulls != 0, true);
  }

  private @Nullable Object value(ByteBuffer encoded) {
    byte[] bytes = new byte[encoded.remaining()];
    encoded.duplicate().get(bytes);
    Vector stored = LeafReader.decodeBound(field, bytes);
    if (stored == null) {
      return null;
    }
    Vector value = conversion.apply(stored, 1);
    if (type instanceof DecimalType) {
      return value.bigDecimal(0);
    }
    return switch ((PrimitiveType) type) {
      case BOOLEAN -> Boolean.valueOf(value.ints()[0] != 0);
      case BYTE, SHORT, INTEGER, DATE -> Integer.valueOf(value.ints()[0]);
      case LONG, TIMESTAMP, TIMESTAMP_NTZ -> Long.valueOf(value.longs()[0]);
      case FLOAT -> Float.valueOf(Float.intBitsToFloat(value.ints()[0]));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(value.longs()[0]));
      case STRING -> {
        // A bound that was truncated inside a character is not valid UTF-8, and cannot be compared
        // as a string.
        String text = new String(bytes, UTF_8);
        yield Arrays.equals(text.getBytes(UTF_8), bytes) ? text : null;
      }
      case BINARY -> bytes;
      case VARIANT, VOID -> null;
    };
  }
}
