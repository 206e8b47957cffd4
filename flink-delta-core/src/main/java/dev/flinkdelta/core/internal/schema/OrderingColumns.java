package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.stats.StatsColumns;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Checks the columns of a CLUSTER BY or a ZORDER BY: readers must be able to skip files by them.
 */
public final class OrderingColumns {
  private OrderingColumns() {}

  /**
   * Returns the columns as the schema spells them.
   *
   * @param refusal gives the words before the cause, for a column that will not do
   */
  public static List<ColumnPath> resolve(
      Metadata metadata, List<ColumnPath> typed, Function<ColumnPath, String> refusal) {
    List<ColumnPath> columns = new ArrayList<>();
    for (ColumnPath column : typed) {
      List<StructField> fields = metadata.schema().along(column).orElse(List.of());
      ColumnPath exact = new ColumnPath(fields.stream().map(StructField::name).toList());
      String problem =
          columns.contains(exact)
              ? "it is listed twice. List it once"
              : fields.isEmpty() ? absence(metadata, column) : problem(metadata, exact, fields);
      if (problem != null) {
        throw new DeltaException(refusal.apply(column) + ": " + problem + ".");
      }
      columns.add(exact);
    }
    return columns;
  }

  private static String absence(Metadata metadata, ColumnPath column) {
    List<String> known =
        metadata.schema().leaves().keySet().stream().map(ColumnPath::toString).toList();
    return "there is no such column. The nearest is " + Spelling.nearest(column.toString(), known);
  }

  private static @Nullable String problem(
      Metadata metadata, ColumnPath column, List<StructField> fields) {
    StructField leaf = fields.get(fields.size() - 1);
    if (metadata.isPartitionColumn(fields.get(0).name())) {
      return "it is a partition column, so files are split by it already. Leave it out";
    } else if (!StatsColumns.hasBounds(leaf.type())) {
      return "files keep no minimum and maximum of a "
          + leaf.type()
          + ". Choose a number, string, date or timestamp";
    } else if (!StatsColumns.of(metadata).contains(column)) {
      return "the table keeps no statistics for it, so no file could be skipped. Add it to '"
          + TableProperties.STATS_COLUMNS.key()
          + "'";
    }
    return null;
  }
}
