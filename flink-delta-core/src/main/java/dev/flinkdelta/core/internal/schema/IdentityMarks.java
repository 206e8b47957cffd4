package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Compares and combines versions of a table's metadata by the high-water marks of its identity
 * columns. A mark is stored in the schema, but moving it changes nothing for other writers.
 */
public final class IdentityMarks {
  private IdentityMarks() {}

  /** Tells whether the metadata is the same, except that marks may have moved on. */
  public static boolean onlyAdvanced(Metadata before, Metadata after) {
    return before.equals(after)
        || (withoutMarks(before).equals(withoutMarks(after))
            && restarted(before.schema(), after.schema()).isEmpty());
  }

  /** Names an identity column that does not go on from where it was in an earlier schema. */
  public static Optional<String> restarted(StructType earlier, StructType now) {
    for (StructField field : now.fields()) {
      IdentityColumn column = IdentityColumn.of(field).orElse(null);
      if (column != null
          && IdentityColumn.sameIn(earlier, field).filter(column::continues).isEmpty()) {
        return Optional.of(field.name());
      }
    }
    return Optional.empty();
  }

  /**
   * Returns our change of metadata with the marks that another writer has moved meanwhile, or empty
   * if we move one of those too.
   */
  public static Optional<Metadata> rebase(Metadata ours, Metadata before, Metadata theirs) {
    List<StructField> fields = new ArrayList<>();
    for (StructField field : ours.schema().fields()) {
      Optional<IdentityColumn> base = IdentityColumn.sameIn(before.schema(), field);
      Optional<IdentityColumn> moved = IdentityColumn.sameIn(theirs.schema(), field);
      Optional<IdentityColumn> own = IdentityColumn.of(field);
      if (own.isEmpty() || moved.equals(base)) {
        fields.add(field);
      } else if (own.equals(base)) {
        fields.add(moved.orElseThrow().applyTo(field));
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(ours.withSchema(new StructType(fields)));
  }

  /**
   * Returns one metadata for those of two writers, with the further of each two marks, or empty if
   * they differ in more than that.
   */
  public static Optional<Metadata> furthest(Metadata a, Metadata b) {
    if (a.equals(b)) {
      return Optional.of(a);
    }
    Metadata both =
        map(
            a,
            (field, own) -> {
              IdentityColumn other = IdentityColumn.sameIn(b.schema(), field).orElse(own);
              return other.continues(own) ? other : own;
            });
    return onlyAdvanced(b, both) ? Optional.of(both) : Optional.empty();
  }

  /** Returns the metadata to restore, with marks that cover all values handed out until now. */
  public static Metadata restore(Metadata earlier, Metadata current) {
    return map(
        earlier,
        (field, then) -> {
          // Turning column mapping off gives a column another physical name.
          IdentityColumn now =
              IdentityColumn.sameIn(current.schema(), field)
                  .or(() -> current.schema().find(field.name()).flatMap(IdentityColumn::of))
                  .orElse(then);
          // With a mark but no series, the restored values may be from before a REPLACE TABLE.
          boolean unused = then.mark() == null && then.declared().equals(now.declared());
          return unused ? now : then.covering(now.mark());
        });
  }

  /** Returns the metadata with each identity column changed by a function. */
  public static Metadata map(
      Metadata metadata, BiFunction<StructField, IdentityColumn, IdentityColumn> change) {
    return metadata.withSchema(
        new StructType(
            metadata.schema().fields().stream()
                .map(
                    field ->
                        IdentityColumn.of(field)
                            .map(column -> change.apply(field, column).applyTo(field))
                            .orElse(field))
                .toList()));
  }

  private static Metadata withoutMarks(Metadata metadata) {
    return map(metadata, (field, column) -> column.declared());
  }
}
