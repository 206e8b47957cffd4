package dev.flinkdelta.core.internal.stats;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the columns that get a Bloom filter in each row group of new files. */
public final class BloomFilterColumns {
  private static final TableProperty<List<ColumnPath>> LIST = TableProperties.BLOOM_FILTER_COLUMNS;
  private static final Set<DataType> TYPES =
      Set.of(
          PrimitiveType.STRING,
          PrimitiveType.BINARY,
          PrimitiveType.BYTE,
          PrimitiveType.SHORT,
          PrimitiveType.INTEGER,
          PrimitiveType.LONG);

  private BloomFilterColumns() {}

  /** Tells whether a type's equal values have equal bytes, in every engine. */
  public static boolean suits(DataType type) {
    return TYPES.contains(type);
  }

  /** Returns the leaves that the table's property names. Another engine may have dropped some. */
  public static Set<ColumnPath> of(Metadata metadata) {
    List<ColumnPath> named = LIST.get(metadata);
    return candidates(metadata).stream()
        .filter(leaf -> isAmong(leaf, named))
        .collect(Collectors.toSet());
  }

  /** Returns a table's metadata whose list also has the columns that a job names. */
  public static Metadata adding(Metadata table, Metadata job) {
    return withList(table, Stream.concat(LIST.get(table).stream(), LIST.get(job).stream()));
  }

  /**
   * Makes the list follow a change of the schema: a renamed column keeps its filter, and one that
   * is dropped or no longer suits leaves the list. An edit that sets the list itself is left alone.
   */
  public static Metadata following(Metadata previous, Metadata next) {
    List<ColumnPath> named = LIST.get(next);
    if (named.isEmpty() || !named.equals(LIST.get(previous))) {
      return next;
    }
    List<ColumnPath> before = candidates(previous);
    List<ColumnPath> now = candidates(next);
    Map<List<String>, ColumnPath> byStoredName = new HashMap<>();
    now.forEach(leaf -> byStoredName.put(storedName(next, leaf), leaf));
    List<ColumnPath> followed = new ArrayList<>();
    for (ColumnPath name : named) {
      boolean existed = isAmong(name, before);
      ColumnPath moved = existed ? byStoredName.get(storedName(previous, name)) : null;
      if (moved != null && !isAmong(moved, List.of(name))) {
        followed.add(moved);
      } else if (!existed || isAmong(name, now)) {
        followed.add(name);
      }
    }
    return withList(next, followed.stream());
  }

  /** Returns metadata whose list has only the columns that get a filter now. */
  public static Metadata inEffect(Metadata metadata) {
    List<ColumnPath> now = LIST.isSet(metadata) ? candidates(metadata) : List.of();
    return withList(metadata, LIST.get(metadata).stream().filter(name -> isAmong(name, now)));
  }

  /** Returns a message for each newly named column that can have no filter. */
  public static List<String> faults(@Nullable Metadata previous, Metadata next) {
    // One list serves all tables of a mirror, and records may bring their columns later.
    boolean evolves = next.configuration().containsKey(TableProperties.WIDEN_ON_DEMAND);
    if (!LIST.isSet(next) || (evolves && previous == null)) {
      return List.of();
    }
    List<ColumnPath> accepted = new ArrayList<>(candidates(next));
    accepted.addAll(previous == null ? List.of() : LIST.get(previous));
    return LIST.get(next).stream()
        .filter(name -> !isAmong(name, accepted))
        .filter(name -> !evolves || next.schema().find(name).isPresent())
        .map(
            name ->
                "'%s' names `%s`, which is not a string, binary or integer column of the data files. Take it out of that list."
                    .formatted(LIST.key(), name))
        .toList();
  }

  private static List<ColumnPath> candidates(Metadata metadata) {
    return metadata.dataSchema().leaves().entrySet().stream()
        .filter(leaf -> suits(leaf.getValue().type()))
        .map(Map.Entry::getKey)
        .toList();
  }

  private static boolean isAmong(ColumnPath path, List<ColumnPath> paths) {
    return paths.stream().anyMatch(other -> other.startsWith(path) && path.startsWith(other));
  }

  private static List<String> storedName(Metadata metadata, ColumnPath leaf) {
    return metadata.schema().along(leaf).orElseThrow().stream()
        .map(StructField::physicalName)
        .toList();
  }

  private static Metadata withList(Metadata metadata, Stream<ColumnPath> names) {
    List<ColumnPath> list = names.distinct().toList();
    return list.equals(LIST.get(metadata))
        ? metadata
        : metadata.withProperty(LIST.key(), list.isEmpty() ? null : ColumnPath.toList(list));
  }
}
