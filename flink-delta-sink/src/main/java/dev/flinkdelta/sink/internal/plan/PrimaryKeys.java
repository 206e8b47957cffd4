package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table's primary key, which Delta has no place for but a property, and the key a job uses. */
public final class PrimaryKeys {
  public static final String PROPERTY = "flink.primaryKey";

  private PrimaryKeys() {}

  /** Returns the key's columns, which are none if there is no key. */
  public static List<String> of(Metadata metadata) {
    return ColumnPath.parseList(metadata.configuration().getOrDefault(PROPERTY, "")).stream()
        .map(path -> path.names().get(0))
        .toList();
  }

  /** Sets the key, or removes it for no columns. */
  public static Metadata with(Metadata metadata, List<String> columns) {
    String list =
        columns.stream()
            .map(name -> name.matches("\\w+") ? name : "`" + name.replace("`", "``") + "`")
            .collect(Collectors.joining(","));
    return metadata.withProperty(PROPERTY, columns.isEmpty() ? null : list);
  }

  /** Gives a new table its key, and the deletion vectors that upserts need. */
  public static Metadata define(Metadata metadata, List<String> columns) {
    return columns.isEmpty() || TableProperties.DELETION_VECTORS.isSet(metadata)
        ? with(metadata, columns)
        : with(metadata, columns).withProperty(TableProperties.DELETION_VECTORS.key(), "true");
  }

  /**
   * Returns the key to upsert by, or null to append. A job that declares no key follows the
   * table's, so that it cannot double one.
   */
  public static @Nullable UpsertKey forJob(SinkSpec spec, Metadata table) {
    List<String> declared = of(spec.definition());
    List<String> stored = of(table);
    List<String> key = stored.isEmpty() ? declared : stored;
    String ordering = spec.options().get(DeltaOptions.SINK_ORDERING_COLUMN);
    if (!declared.isEmpty() && !lowerCase(declared).equals(lowerCase(key))) {
      throw new DeltaException(
          "Cannot write to %s: the job's primary key is %s, but the table's is %s. Declare the table's key, or change it with ALTER TABLE."
              .formatted(spec, declared, stored));
    } else if (key.isEmpty() && ordering != null) {
      throw new DeltaException(
          "Cannot write to %s: 'sink.ordering-column' orders the changes to a key, but there is no primary key. Declare one, or remove the option."
              .formatted(spec));
    } else if (key.isEmpty()) {
      return null;
    } else if (mayKeepARowOfAWrittenKey(spec.mode(), key, table)) {
      throw new DeltaException(
          "Cannot overwrite a part of %s: a new row's primary key %s might also be in the part that stays. Use DELETE and INSERT INTO, which upserts."
              .formatted(spec, key));
    }
    return new UpsertKey(key, ordering);
  }

  private static boolean mayKeepARowOfAWrittenKey(
      WriteMode mode, List<String> key, Metadata table) {
    List<String> partitioning =
        mode.kind() == WriteMode.Kind.OVERWRITE_DYNAMIC
            ? table.partitionColumns()
            : List.copyOf(mode.partition().keySet());
    return mode.condition() != null || !lowerCase(key).containsAll(lowerCase(partitioning));
  }

  private static Set<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }
}
