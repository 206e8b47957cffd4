package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.schema.TypeWidening;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.table.internal.maintenance.JobMessages;
import dev.flinkdelta.table.internal.maintenance.Reports;
import dev.flinkdelta.table.internal.session.Session;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Finds the columns that files have and their table lacks, in a job of its own. */
final class NewColumns {
  private NewColumns() {}

  private record Found(String file, StructType columns) implements Serializable {}

  /** Returns the plan's columns, grown by those of the files. */
  @SuppressWarnings("serial") // Its lambdas travel only in the graph of this job.
  static StructType of(Session session, CopyPlan plan, List<SourceFile> files) {
    List<Found> found =
        Reports.<byte[], Found>collect(
            JobMessages.deal(session.batchEnvironment(), files),
            "Find the columns to COPY INTO " + plan.table(),
            () ->
                (packed, out) -> {
                  SourceFile file =
                      plan.settings().format().withSelectedFolders(JobMessages.unpack(packed));
                  StructType columns = columns(plan, file);
                  if (!columns.equals(plan.columns())) {
                    out.accept(new Found(file.location().toString(), columns));
                  }
                });
    // The order of the columns must not depend on which task was first.
    DataType all =
        found.stream()
            .sorted(Comparator.comparing(Found::file))
            .<DataType>map(Found::columns)
            .reduce(plan.columns(), NewColumns::union);
    return Types.mapFields(
        (StructType) all,
        field ->
            new StructField(
                field.name(),
                field.type() == PrimitiveType.VOID ? PrimitiveType.STRING : field.type(),
                true));
  }

  private static StructType columns(CopyPlan plan, SourceFile file) {
    StructType columns =
        plan.reading(
            file, storage -> plan.settings().format().columns(storage, file, plan.columns()));
    for (String name : file.folderValues().keySet()) {
      if (columns.indexOf(name) < 0) {
        columns = columns.add(new StructField(name, PrimitiveType.STRING, true));
      }
    }
    return columns;
  }

  /** Where no type holds both files' values, reading the one that does not fit says so. */
  private static DataType union(DataType first, DataType second) {
    if (first instanceof StructType a && second instanceof StructType b) {
      List<StructField> fields = new ArrayList<>(a.fields());
      for (StructField field : b.fields()) {
        int index = a.indexOf(field.name());
        if (index < 0) {
          fields.add(field);
        } else {
          fields.set(index, a.field(index).withType(union(a.field(index).type(), field.type())));
        }
      }
      return new StructType(fields);
    } else if (first instanceof ArrayType a && second instanceof ArrayType b) {
      return new ArrayType(
          union(a.elementType(), b.elementType()), a.containsNull() || b.containsNull());
    } else if (first instanceof MapType a && second instanceof MapType b) {
      return new MapType(
          union(a.keyType(), b.keyType()),
          union(a.valueType(), b.valueType()),
          a.valueContainsNull() || b.valueContainsNull());
    } else if (first.equals(second) || second == PrimitiveType.VOID || holds(first, second)) {
      return first;
    }
    return first == PrimitiveType.VOID || holds(second, first) ? second : PrimitiveType.STRING;
  }

  private static boolean holds(DataType wide, DataType narrow) {
    return TypeWidening.isWidening(narrow, wide)
        || (narrow == PrimitiveType.LONG && wide == PrimitiveType.DOUBLE);
  }
}
