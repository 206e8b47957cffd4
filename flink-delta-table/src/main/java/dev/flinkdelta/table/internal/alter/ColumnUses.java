package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Clustering;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.sql.SqlText;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parts of a table's metadata that name its columns, and so limit or follow their changes. */
public final class ColumnUses {
  private ColumnUses() {}

  /** Refuses to change a column that a CHECK constraint or a generated column is computed from. */
  public static void requireNoExpression(Metadata metadata, ColumnPath column) {
    for (Map.Entry<String, String> property : metadata.configuration().entrySet()) {
      if (property.getKey().startsWith(TableProperties.CONSTRAINT_PREFIX)
          && mentions(property.getValue(), column)) {
        String name = property.getKey().substring(TableProperties.CONSTRAINT_PREFIX.length());
        throw inUse(column, "the constraint `" + name + "`");
      }
    }
    for (StructField field : metadata.schema().fields()) {
      if (mentions(field.metadataText(StructField.GENERATION_EXPRESSION).orElse(""), column)) {
        throw inUse(column, "the generated column `" + field.name() + "`");
      }
    }
  }

  /** Also refuses a field of a column that the watermark or a computed column reads. */
  static void requireFree(Metadata metadata, ColumnPath path, String column) {
    requireNoExpression(metadata, path);
    String dependent = FlinkDeclarations.dependent(metadata, column);
    if (dependent != null) {
      throw inUse(ColumnPath.of(column), dependent);
    }
  }

  static void requireNotClustering(Snapshot table, ColumnPath column) {
    Clustering clustering = table.metadata().clustering();
    if (clustering != null && clustering.uses(table.schema(), column)) {
      throw new DeltaException(
          "The table is clustered by `"
              + column
              + "`. Change that first, with ALTER TABLE ... CLUSTER BY.");
    }
  }

  static DeltaException inUse(ColumnPath column, String user) {
    return new DeltaException("Column `" + column + "` is used by " + user + ". Drop that first.");
  }

  /** Makes the list of columns with statistics follow one to its new name, or drop it for null. */
  static Metadata followInStatistics(Metadata metadata, ColumnPath column, @Nullable String name) {
    TableProperty<List<ColumnPath>> list = TableProperties.STATS_COLUMNS;
    if (!list.isSet(metadata)) {
      return metadata;
    }
    List<String> kept = new ArrayList<>();
    for (ColumnPath listed : list.get(metadata)) {
      List<String> names = new ArrayList<>(listed.names());
      if (listed.startsWith(column)) {
        if (name == null) {
          continue;
        }
        names.set(column.names().size() - 1, name);
      }
      kept.add(SqlText.qualifiedName(names));
    }
    return metadata.withProperty(list.key(), kept.isEmpty() ? null : String.join(",", kept));
  }

  /** Goes by tokens alone, so that it also works on expressions that we cannot evaluate. */
  private static boolean mentions(String expression, ColumnPath column) {
    Tokens tokens = Tokens.of(expression);
    while (!tokens.atEnd()) {
      List<String> names = new ArrayList<>();
      while (tokens.peek().isName() && (names.isEmpty() || tokens.peek(-1).is("."))) {
        names.add(tokens.next().value());
        tokens.accept(".");
      }
      if (names.isEmpty()) {
        tokens.next();
        continue;
      }
      ColumnPath named = new ColumnPath(names);
      if (!tokens.sees("(") && (named.startsWith(column) || column.startsWith(named))) {
        return true;
      }
    }
    return false;
  }
}
