package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.decode.LeafReader;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.decode.ParquetFile;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Finds a table's fields in one file's schema, and makes the readers for them. */
final class FileColumns {
  private final ParquetFile file;
  private final boolean byId;
  private final CalendarRebase rebase;
  private final List<LeafReader> leaves = new ArrayList<>();

  FileColumns(ParquetFile file, boolean byId, CalendarRebase rebase) {
    this.file = file;
    this.byId = byId;
    this.rebase = rebase;
  }

  /** Returns the column readers under all field readers made so far. */
  List<LeafReader> leaves() {
    return leaves;
  }

  CalendarRebase rebase() {
    return rebase;
  }

  /** Returns the field at the end of a path through structs, or null if the file lacks it. */
  @Nullable ParquetField find(List<StructField> path) {
    ParquetField found = file.schema();
    for (int i = 0; i < path.size() && found != null; i++) {
      if (i > 0 && (found.isLeaf() || found.isRepeated())) {
        throw Conversions.mismatch(found, path.get(i - 1).type());
      }
      found = child(found, path.get(i));
    }
    return found;
  }

  @Nullable FieldReader reader(List<StructField> path) {
    return field(find(path), path.get(path.size() - 1).type(), file.schema());
  }

  @Nullable ParquetField child(ParquetField group, StructField field) {
    if (field.type() == PrimitiveType.VOID) {
      return null;
    }
    OptionalInt id = byId ? field.fieldId() : OptionalInt.empty();
    // Files adopted from a plain Parquet folder have no ids, and keep their names.
    if (id.isEmpty() || group.children().stream().noneMatch(c -> c.element().isSetField_id())) {
      return group.child(field.physicalName());
    }
    return group.children().stream()
        .filter(c -> c.element().isSetField_id() && c.element().getField_id() == id.getAsInt())
        .findFirst()
        .orElse(null);
  }

  private @Nullable FieldReader field(
      @Nullable ParquetField field, DataType type, ParquetField scope) {
    if (field == null || type == PrimitiveType.VOID || field.leaves().isEmpty()) {
      return null;
    } else if (field.repetition() == scope.repetition()) {
      return single(field, type, scope);
    } else if (type instanceof ArrayType array) {
      // A repeated field with no list around it is itself a list of required elements.
      return nested(scope, field.definition() - 1, field, field(field, array.elementType(), field));
    }
    throw Conversions.mismatch(field, type);
  }

  private FieldReader single(ParquetField field, DataType type, ParquetField scope) {
    if (type instanceof StructType struct && !field.isLeaf()) {
      List<@Nullable FieldReader> children = new ArrayList<>();
      for (StructField member : struct.fields()) {
        children.add(field(child(field, member), member.type(), scope));
      }
      return new FieldReader.Nested(
          scope, field.definition(), null, children, witness(children, field));
    } else if (type instanceof ArrayType array) {
      ParquetField repeated = repeatedChild(field, type);
      FieldReader elements = field(element(field, repeated), array.elementType(), repeated);
      return nested(scope, field.definition(), repeated, elements);
    } else if (type instanceof MapType map) {
      ParquetField entry = repeatedChild(field, type);
      List<ParquetField> parts = entry.children();
      if (parts.isEmpty() || parts.size() > 2) {
        throw Conversions.mismatch(field, type);
      }
      return nested(
          scope,
          field.definition(),
          entry,
          field(parts.get(0), map.keyType(), entry),
          field(parts.size() == 2 ? parts.get(1) : null, map.valueType(), entry));
    } else if (type == PrimitiveType.VARIANT) {
      return variant(field, scope);
    } else if (type instanceof StructType) {
      throw Conversions.mismatch(field, type);
    }
    Conversion conversion = Conversions.of(field, type, rebase);
    return new FieldReader.Primitive(leaf(field), scope, conversion);
  }

  private FieldReader variant(ParquetField field, ParquetField scope) {
    boolean shredded = field.child(ShreddedVariant.TYPED) != null;
    if (field.child("metadata") == null || (!shredded && field.child("value") == null)) {
      throw Conversions.mismatch(field, PrimitiveType.VARIANT);
    } else if (shredded) {
      return new ShreddedVariant(field, scope, struct -> single(field, struct, scope));
    }
    StructType parts =
        StructType.of(
            new StructField("value", PrimitiveType.BINARY, false),
            new StructField("metadata", PrimitiveType.BINARY, false));
    return single(field, parts, scope);
  }

  private static ParquetField repeatedChild(ParquetField field, DataType type) {
    if (field.children().size() != 1 || !field.children().get(0).isRepeated()) {
      throw Conversions.mismatch(field, type);
    }
    return field.children().get(0);
  }

  /** Applies the format's rules for the two-level lists of older writers. */
  static ParquetField element(ParquetField list, ParquetField repeated) {
    boolean twoLevels =
        repeated.children().size() != 1
            || repeated.children().get(0).isRepeated()
            || repeated.name().equals("array")
            || repeated.name().equals(list.name() + "_tuple");
    return twoLevels ? repeated : repeated.children().get(0);
  }

  private FieldReader nested(
      ParquetField scope, int definition, ParquetField repeated, @Nullable FieldReader... parts) {
    List<@Nullable FieldReader> children = Arrays.asList(parts);
    return new FieldReader.Nested(
        scope, definition, repeated, children, witness(children, repeated));
  }

  private FieldReader witness(List<@Nullable FieldReader> children, ParquetField parent) {
    return children.stream()
        .filter(Objects::nonNull)
        .findFirst()
        .orElseGet(
            () ->
                new FieldReader.Primitive(
                    leaf(parent.leaves().get(0)), parent.leaves().get(0), Conversion.NONE));
  }

  private LeafReader leaf(ParquetField column) {
    LeafReader reader = new LeafReader(file, column);
    leaves.add(reader);
    return reader;
  }
}
