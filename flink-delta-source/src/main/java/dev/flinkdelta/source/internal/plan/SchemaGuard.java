package dev.flinkdelta.source.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.schema.MetadataChanges;
import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Decides whether another version's files can be read with the scan's schema.
 *
 * <p>Only the columns that the scan uses count. A later version may add columns. An earlier one may
 * lack them, or have them narrower or, under column mapping, by another name.
 */
public final class SchemaGuard {
  private final ScanSpec spec;
  private final Set<ColumnPath> used;

  public SchemaGuard(ScanSpec spec) {
    this.spec = spec;
    this.used = spec.usedColumns();
  }

  public void check(long version, Metadata metadata) {
    boolean later = version > spec.version();
    Comparison comparison = new Comparison(later, new ArrayList<>());
    compare(ColumnPath.of(), spec.metadata().schema(), metadata.schema(), comparison);
    if (!partitioning(metadata).equals(partitioning(spec.metadata()))) {
      comparison.changed(
          "the partition columns", spec.metadata().partitionColumns(), metadata.partitionColumns());
    }
    for (StructField column : spec.metadata().partitionSchema().fields()) {
      // Files are skipped by what such a column's value says of the filtered columns.
      Optional<String> ours = column.metadataText(StructField.GENERATION_EXPRESSION);
      Optional<String> theirs =
          metadata.partitionSchema().fields().stream()
              .filter(field -> field.physicalName().equals(column.physicalName()))
              .findFirst()
              .flatMap(field -> field.metadataText(StructField.GENERATION_EXPRESSION));
      if (ours.isPresent()
          && !ours.equals(theirs)
          && !spec.query().filter().equals(Predicate.TRUE)) {
        comparison.changed(
            "the expression of `" + column.name() + "`", ours.get(), theirs.orElse("none"));
      }
    }
    if (MetadataChanges.turnedMappingOff(
        later ? spec.metadata() : metadata, later ? metadata : spec.metadata())) {
      // Every column then seems to have changed, which would hide the cause.
      comparison.changes().clear();
      comparison.changes().add("column mapping was turned off");
    }
    if (!comparison.changes().isEmpty()) {
      throw new DeltaException(
          "Cannot read version "
              + version
              + " of "
              + spec.table()
              + " with the schema of version "
              + spec.version()
              + ": "
              + String.join("; ", comparison.changes())
              + (later
                  ? ". Start the job again from its last checkpoint, with the new schema."
                  : ". Start at or after the version that changed this, with 'startingVersion'."));
    }
  }

  private record Comparison(boolean later, List<String> changes) {
    void changed(String what, Object ours, Object theirs) {
      changes.add(
          what + " changed from " + (later ? ours : theirs) + " to " + (later ? theirs : ours));
    }
  }

  private void compare(ColumnPath path, DataType ours, DataType theirs, Comparison comparison) {
    if (ours instanceof StructType struct && theirs instanceof StructType other) {
      for (StructField field : struct.fields()) {
        ColumnPath child = path.child(field.name());
        if (used.stream().anyMatch(use -> use.startsWith(child) || child.startsWith(use))) {
          compareField(child, field, other, comparison);
        }
      }
    } else if (ours instanceof ArrayType array && theirs instanceof ArrayType other) {
      compareNulls(path.child("element"), array.containsNull(), other.containsNull(), comparison);
      compare(path.child("element"), array.elementType(), other.elementType(), comparison);
    } else if (ours instanceof MapType map && theirs instanceof MapType other) {
      compareNulls(
          path.child("value"), map.valueContainsNull(), other.valueContainsNull(), comparison);
      compare(path.child("key"), map.keyType(), other.keyType(), comparison);
      compare(path.child("value"), map.valueType(), other.valueType(), comparison);
    } else if (!ours.equals(theirs) && !TypeWidening.isWidening(theirs, ours)) {
      comparison.changed("the type of column `" + path + "`", ours, theirs);
    }
  }

  private void compareField(
      ColumnPath path, StructField ours, StructType theirs, Comparison comparison) {
    Optional<StructField> same =
        theirs.fields().stream()
            .filter(field -> field.physicalName().equalsIgnoreCase(ours.physicalName()))
            .findFirst();
    if (same.isPresent()) {
      StructField field = same.get();
      if (comparison.later() && !field.name().equalsIgnoreCase(ours.name())) {
        comparison.changes().add("column `" + path + "` was renamed to `" + field.name() + "`");
      }
      compareNulls(path, ours.nullable(), field.nullable(), comparison);
      compare(path, ours.type(), field.type(), comparison);
    } else if (theirs.find(ours.name()).isPresent()) {
      comparison.changes().add("column `" + path + "` was replaced by another of that name");
    } else if (comparison.later()) {
      comparison.changes().add("column `" + path + "` was dropped");
    } else if (!ours.nullable()) {
      comparison.changes().add("column `" + path + "` was added as NOT NULL");
    }
  }

  private static void compareNulls(
      ColumnPath path, boolean ours, boolean theirs, Comparison comparison) {
    if (theirs && !ours) {
      comparison.changed("column `" + path + "`", "NOT NULL", "nullable");
    }
  }

  private static Set<String> partitioning(Metadata metadata) {
    return Set.copyOf(
        metadata.partitionSchema().fields().stream().map(StructField::physicalName).toList());
  }
}
