package dev.flinkdelta.catalogs.internal.hivestyle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.List;
import org.junit.jupiter.api.Test;

class HiveColumnsTest {
  private static final ColumnLimits LIMITS = new ColumnLimits(10, 60, true);

  @Test
  void typesAreSpelledAsHiveDoes() {
    DataType map = new MapType(PrimitiveType.SHORT, new DecimalType(9, 2), true);
    assertThat(
            columns(
                field("A", new ArrayType(StructType.of(field("Inner", map)), true)),
                field("b", PrimitiveType.TIMESTAMP_NTZ),
                field("c", PrimitiveType.BINARY),
                field("d", PrimitiveType.VARIANT)))
        .extracting(column -> column.name() + " " + column.type())
        .containsExactly(
            "a array<struct<inner:map<smallint,decimal(9,2)>>>",
            "b timestamp",
            "c binary",
            "d struct<value:binary,metadata:binary>");
  }

  @Test
  void whatTheCatalogCannotKeepIsLeftOut() {
    assertThat(
            columns(
                field("a,b", PrimitiveType.DATE),
                field("日本", PrimitiveType.DATE),
                field("a_long_name", PrimitiveType.DATE),
                field("c", StructType.of(field("x:y", PrimitiveType.DATE))),
                field("d", StructType.of(field("x".repeat(60), PrimitiveType.DATE)))))
        .containsExactly(new StoredColumn("col", "array<string>", null));
  }

  @Test
  void aCommentIsCutToOneShortLine() {
    StructField date = field("a", PrimitiveType.DATE);
    assertThat(columns(date.withMetadataText(StructField.COMMENT, "a\n" + "b".repeat(300))))
        .containsExactly(new StoredColumn("a", "date", "a " + "b".repeat(253)));
  }

  private static List<StoredColumn> columns(StructField... fields) {
    return HiveColumns.of(StructType.of(fields), List.of(), List.of(), LIMITS);
  }

  private static StructField field(String name, DataType type) {
    return new StructField(name, type, true);
  }
}
