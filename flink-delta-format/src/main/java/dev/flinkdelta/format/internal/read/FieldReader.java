package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.format.internal.decode.LeafReader;
import dev.flinkdelta.format.internal.decode.Levels;
import dev.flinkdelta.format.internal.decode.ParquetField;
import dev.flinkdelta.format.internal.vector.Vector;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Assembles one field's vector from the columns under it. {@link Levels} explains scopes. */
interface FieldReader {
  /** Reads rows, which are counted from the start of the row group. */
  Vector read(int firstRow, int rows) throws IOException;

  /** Returns the levels that the last read found in some column under this field. */
  Levels levels();

  /** A field that is not nested. */
  record Primitive(LeafReader leaf, ParquetField scope, Conversion conversion)
      implements FieldReader {
    @Override
    public Vector read(int firstRow, int rows) throws IOException {
      Vector stored = leaf.read(firstRow, rows);
      Vector values = conversion.apply(stored, levels().present());
      values.spread(levels().nulls(scope, leaf.column().definition()), levels().present());
      return values;
    }

    @Override
    public Levels levels() {
      return leaf.levels();
    }
  }

  /**
   * A struct or variant, or with {@code repeated}, an array or map.
   *
   * @param definition the level from which the field is not NULL
   * @param children null for each that the file lacks
   * @param witness one of the children, or if the file has none, a column read only for its levels
   */
  record Nested(
      ParquetField scope,
      int definition,
      @Nullable ParquetField repeated,
      List<@Nullable FieldReader> children,
      FieldReader witness)
      implements FieldReader {
    private static final int[] NO_OFFSETS = {};

    @Override
    public Vector read(int firstRow, int rows) throws IOException {
      Vector first = witness.read(firstRow, rows);
      Vector[] vectors = new Vector[children.size()];
      for (int i = 0; i < vectors.length; i++) {
        FieldReader child = children.get(i);
        if (child == null) {
          vectors[i] = Vector.allNull(levels().slots(repeated == null ? scope : repeated));
        } else {
          vectors[i] = child == witness ? first : child.read(firstRow, rows);
        }
      }
      int[] offsets = repeated == null ? NO_OFFSETS : levels().offsets(scope, repeated);
      return Vector.nested(levels().nulls(scope, definition), offsets, vectors);
    }

    @Override
    public Levels levels() {
      return witness.levels();
    }
  }
}
