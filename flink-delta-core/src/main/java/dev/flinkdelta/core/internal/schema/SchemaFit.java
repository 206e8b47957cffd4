package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.ArrayList;
import java.util.List;

/** Lists why rows of one schema cannot go into a table of another. Names ignore case. */
public final class SchemaFit {
  private final List<String> differences = new ArrayList<>();

  private SchemaFit() {}

  public static List<String> differences(StructType job, StructType table) {
    SchemaFit fit = new SchemaFit();
    fit.struct(job, table, "");
    return fit.differences;
  }

  private void struct(StructType job, StructType table, String prefix) {
    for (int i = 0; i < job.size(); i++) {
      StructField field = job.field(i);
      String path = prefix + field.name();
      int index = table.indexOf(field.name());
      if (job.indexOf(field.name()) != i) {
        differences.add("column `" + path + "` is in the job twice");
      } else if (index < 0) {
        differences.add("column `" + path + "` is in the job but not in the table");
      } else {
        type(field.type(), table.field(index).type(), path);
      }
    }
    for (StructField field : table.fields()) {
      if (!field.nullable() && job.indexOf(field.name()) < 0 && !FilledColumns.isFilled(field)) {
        differences.add(
            "column `" + prefix + field.name() + "` is NOT NULL in the table but not in the job");
      }
    }
  }

  private void type(DataType job, DataType table, String path) {
    if (job instanceof StructType a && table instanceof StructType b) {
      struct(a, b, path + ".");
    } else if (job instanceof ArrayType a && table instanceof ArrayType b) {
      type(a.elementType(), b.elementType(), path + ".element");
    } else if (job instanceof MapType a && table instanceof MapType b) {
      type(a.keyType(), b.keyType(), path + ".key");
      type(a.valueType(), b.valueType(), path + ".value");
    } else if (!job.equals(table)
        && !TypeWidening.isWidening(job, table)
        // A void column takes the NULLs of any type. Other values are refused row by row.
        && table != PrimitiveType.VOID) {
      differences.add(
          "column `" + path + "` is " + job + " in the job but " + table + " in the table");
    }
  }
}
