package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import java.util.List;
import java.util.stream.Collectors;

/** A table's primary key, which Delta has no place for but a property. */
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
}
