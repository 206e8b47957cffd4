package dev.flinkdelta.format.internal.read;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.scan.CharPredicates;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.MapType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/**
 * What to read from each data file of a table.
 *
 * @param filter lets the reader leave out rows that cannot match; others may still come
 * @param zone the zone of old timestamps that were stored without one
 */
public record ReadPlan(Metadata table, List<ReadColumn> columns, Predicate filter, ZoneId zone)
    implements Serializable {
  public ReadPlan {
    columns = List.copyOf(columns);
    filter = new CharPredicates(table.schema(), filter).forValues(column -> false);
  }

  public ReadPlan(Metadata table, List<ReadColumn> columns, Predicate filter) {
    this(table, columns, filter, ZoneId.systemDefault());
  }

  /** Starts to describe the read of one file, whose {@code size} is the one in the log. */
  public FileRead file(Storage storage, Location location, long size) {
    return new FileRead(this, storage, location, size);
  }

  /** Starts to describe the read of a file's live rows, loading its deletion vector. */
  public FileRead file(TableRef ref, AddFile file) {
    return file(ref.storage(), ref.root().resolve(file.path()), file.size())
        .partitionValues(file.partitionValues())
        .without(DeletionVectors.read(ref, file.deletionVector()));
  }

  /** Returns the fields down to a column, the last with the type to read; none if it is absent. */
  List<StructField> resolve(ReadColumn column) {
    String name = String.join(".", column.path());
    if (column.origin() == ReadColumn.Origin.STORED) {
      return List.of(new StructField(name, FlinkTypes.toDelta(column.type(), name), true));
    }
    List<StructField> chain =
        new ArrayList<>(table.schema().along(new ColumnPath(column.path())).orElse(List.of()));
    if (!chain.isEmpty()) {
      StructField last = chain.remove(chain.size() - 1);
      chain.add(last.withType(project(last.type(), column.type(), name)));
    }
    return chain;
  }

  /** Returns the wanted type, with the physical names and ids that the table gives its fields. */
  private static DataType project(DataType stored, LogicalType wanted, String name) {
    List<LogicalType> parts = wanted.getChildren();
    if (stored instanceof StructType struct && wanted instanceof RowType row) {
      return new StructType(row.getFields().stream().map(f -> project(struct, f)).toList());
    } else if (stored instanceof ArrayType array && wanted.is(LogicalTypeRoot.ARRAY)) {
      return new ArrayType(project(array.elementType(), parts.get(0), name), true);
    } else if (stored instanceof MapType map && wanted.is(LogicalTypeRoot.MAP)) {
      return new MapType(
          project(map.keyType(), parts.get(0), name),
          project(map.valueType(), parts.get(1), name),
          true);
    } else if (stored == PrimitiveType.VOID) {
      return stored;
    } else if (wanted.is(LogicalTypeFamily.TIMESTAMP)) {
      return wanted.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
          ? PrimitiveType.TIMESTAMP_NTZ
          : PrimitiveType.TIMESTAMP;
    }
    return FlinkTypes.toDelta(wanted, name);
  }

  private static StructField project(StructType struct, RowType.RowField wanted) {
    return struct
        .find(wanted.getName())
        .map(field -> field.withType(project(field.type(), wanted.getType(), field.name())))
        .orElseGet(() -> new StructField(wanted.getName(), PrimitiveType.VOID, true));
  }
}
