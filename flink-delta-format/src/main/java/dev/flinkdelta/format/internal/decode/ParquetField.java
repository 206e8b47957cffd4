package dev.flinkdelta.format.internal.decode;

import static dev.flinkdelta.format.internal.decode.MalformedFileException.check;

import dev.flinkdelta.format.internal.vector.Vector.Shape;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * A node of a file's schema.
 *
 * @param definition the definition level from which this field is not NULL
 * @param repetition how many of this field and its ancestors are repeated
 * @param firstLeaf the index, within a row group, of the first column chunk under this field
 */
public record ParquetField(
    SchemaElement element,
    String path,
    int definition,
    int repetition,
    int firstLeaf,
    List<ParquetField> children) {
  private static final int MAX_DEPTH = 1000;

  /** Builds the tree from the footer's depth-first list. */
  static ParquetField root(List<SchemaElement> elements) {
    Iterator<SchemaElement> rest = elements.iterator();
    return withChildren(new ParquetField(rest.next(), "", 0, 0, 0, List.of()), rest, 0);
  }

  private static ParquetField withChildren(
      ParquetField parent, Iterator<SchemaElement> rest, int depth) {
    check(depth < MAX_DEPTH, "its schema is nested too deeply");
    List<ParquetField> children = new ArrayList<>();
    int leaf = parent.firstLeaf;
    for (int i = 0; i < parent.element.getNum_children(); i++) {
      SchemaElement element = rest.next();
      FieldRepetitionType kind = element.getRepetition_type();
      ParquetField bare =
          new ParquetField(
              element,
              depth == 0 ? element.getName() : parent.path + "." + element.getName(),
              parent.definition + (kind == FieldRepetitionType.REQUIRED ? 0 : 1),
              parent.repetition + (kind == FieldRepetitionType.REPEATED ? 1 : 0),
              leaf,
              List.of());
      ParquetField child = withChildren(bare, rest, depth + 1);
      children.add(child);
      leaf += child.leaves().size();
    }
    return new ParquetField(
        parent.element,
        parent.path,
        parent.definition,
        parent.repetition,
        parent.firstLeaf,
        children);
  }

  public String name() {
    return element.getName();
  }

  public boolean isLeaf() {
    return children.isEmpty() && element.isSetType();
  }

  public boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  public List<ParquetField> leaves() {
    return isLeaf()
        ? List.of(this)
        : children.stream().flatMap(child -> child.leaves().stream()).toList();
  }

  public Type physicalType() {
    return element.getType();
  }

  /** Returns the child of this name, else one that differs only in case. */
  public @Nullable ParquetField child(String name) {
    ParquetField similar = null;
    for (ParquetField child : children) {
      if (child.name().equals(name)) {
        return child;
      } else if (similar == null && child.name().equalsIgnoreCase(name)) {
        similar = child;
      }
    }
    return similar;
  }

  Shape shape() {
    return switch (physicalType()) {
      case BOOLEAN, INT32, FLOAT -> Shape.INTS;
      case INT64, DOUBLE -> Shape.LONGS;
      case INT96, BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> Shape.BYTES;
    };
  }

  /** Returns the bytes of one value, or 0 where that is not a fixed whole number. */
  int width() {
    return switch (physicalType()) {
      case INT32, FLOAT -> 4;
      case INT64, DOUBLE -> 8;
      case INT96 -> 12;
      case FIXED_LEN_BYTE_ARRAY -> element.getType_length();
      case BOOLEAN, BYTE_ARRAY -> 0;
    };
  }
}
