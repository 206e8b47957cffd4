package dev.flinkdelta.core.internal.stats;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Chooses the columns that get a Bloom filter in each row group of new files. */
public final class BloomFilterColumns {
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
    List<ColumnPath> named = TableProperties.BLOOM_FILTER_COLUMNS.get(metadata);
    Map<ColumnPath, StructField> leaves = metadata.dataSchema().leaves();
    return leaves.keySet().stream()
        .filter(leaf -> suits(Objects.requireNonNull(leaves.get(leaf)).type()))
        .filter(
            leaf -> named.stream().anyMatch(name -> name.startsWith(leaf) && leaf.startsWith(name)))
        .collect(Collectors.toSet());
  }

  /** Returns a message for each named column that can have no filter. */
  public static List<String> faults(Metadata metadata) {
    List<ColumnPath> named = TableProperties.BLOOM_FILTER_COLUMNS.get(metadata);
    Set<ColumnPath> found = named.isEmpty() ? Set.of() : of(metadata);
    return named.stream()
        .filter(name -> found.stream().noneMatch(name::startsWith))
        .map(
            name ->
                "'%s' names `%s`, which is not a string, binary or integer column of the data files. Take it out of that list."
                    .formatted(TableProperties.BLOOM_FILTER_COLUMNS.key(), name))
        .toList();
  }
}
