package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Types;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Orders the changes that a mirroring sink makes to a table's metadata.
 *
 * <p>Other writers only add columns, so their schemas can be united in any order. A mirroring sink
 * also renames and drops them. It therefore numbers its changes in a table property, and metadata
 * with a higher number than the table's says which columns exist, and what they are called.
 */
public final class Revisions {
  /** The column that holds where each row's last change stands in the database's log. */
  public static final String POSITION_COLUMN = "_source_position";

  /** The column that names each row's shard, in a table that merges several. */
  public static final String SOURCE_COLUMN = "_source_table";

  /** The start of the properties that only the mirroring sink sets. */
  public static final String PREFIX = "flink.mirror.";

  private static final String PROPERTY = PREFIX + "revision";

  private Revisions() {}

  public static long of(Metadata metadata) {
    return Long.parseLong(metadata.configuration().getOrDefault(PROPERTY, "0"));
  }

  /** Numbers a change as the next after the metadata that it was made to. */
  public static Metadata next(Metadata current, Metadata changed) {
    return changed.withProperty(PROPERTY, String.valueOf(of(current) + 1));
  }

  /** Returns a table's metadata under the newest revision that results were written for. */
  static Metadata newest(Metadata table, List<WriteResult> results) {
    return results.stream()
        .filter(result -> result.route() != null)
        .map(result -> result.basis().metadata())
        .max(Comparator.comparingLong(Revisions::of))
        .flatMap(revised -> apply(table, revised))
        .orElse(table);
  }

  /**
   * Returns a table's metadata with a revision applied, unless the table has it already. What
   * others have changed meanwhile stays. Returns empty if the two contradict each other.
   */
  public static Optional<Metadata> apply(Metadata table, Metadata revised) {
    if (of(revised) <= of(table)) {
      return Optional.of(table);
    } else if (!table.id().equals(revised.id())) {
      return Optional.empty();
    }
    long lastId = TableProperties.MAX_COLUMN_ID.get(revised);
    Map<String, StructField> byPhysicalName = new HashMap<>();
    revised.schema().fields().forEach(field -> byPhysicalName.put(field.physicalName(), field));
    Set<Integer> ids = new HashSet<>();
    Types.allFields(revised.schema()).forEach(field -> field.fieldId().ifPresent(ids::add));
    List<StructField> kept = new ArrayList<>();
    for (StructField column : table.schema().fields()) {
      StructField now = byPhysicalName.get(column.physicalName());
      int id = column.fieldId().orElse(Integer.MAX_VALUE);
      if (now != null) {
        kept.add(
            column
                .withName(now.name())
                .withMetadataText(
                    StructField.COMMENT, now.comment().or(column::comment).orElse(null)));
      } else if (id > lastId || ids.contains(id)) {
        kept.add(column);
      }
    }
    // No column is left if the table was dropped and created again in the database.
    Metadata named =
        table.withSchema(
            kept.isEmpty() ? revised.schema() : new StructType(kept), revised.partitionColumns());
    if (!named.partitionColumns().stream().allMatch(name -> named.schema().indexOf(name) >= 0)) {
      return Optional.empty();
    }
    return SchemaDrift.union(named, revised).map(united -> withProperties(united, revised));
  }

  private static Metadata withProperties(Metadata table, Metadata revised) {
    Map<String, String> properties = new HashMap<>(table.configuration());
    revised.configuration().keySet().stream()
        .filter(key -> key.startsWith(PREFIX))
        .forEach(key -> properties.put(key, revised.configuration().get(key)));
    // A column that came and went within one checkpoint has used up its id all the same.
    long lastId = TableProperties.MAX_COLUMN_ID.get(revised);
    if (lastId > TableProperties.MAX_COLUMN_ID.get(table)) {
      properties.put(TableProperties.MAX_COLUMN_ID.key(), String.valueOf(lastId));
    }
    Metadata keyed = PrimaryKeys.with(table.withConfiguration(properties), PrimaryKeys.of(revised));
    return revised.description() == null ? keyed : keyed.withDescription(revised.description());
  }
}
