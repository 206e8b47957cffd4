package dev.flinkdelta.core.internal.scan;

import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.sql.Derivation;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells what a file's generated partition values imply of the columns that they came from. */
final class GeneratedPartitions {
  private static final String LAST_CHARACTER = Character.toString(Character.MAX_CODE_POINT);

  private final Map<ColumnPath, Source> sources = new HashMap<>();

  /** Whether a prefix with {@link #LAST_CHARACTER} after it can stand for the last such text. */
  private final boolean prefixesEnd;

  private record Source(DataType type, Map<StructField, Derivation> partitions) {}

  /** Prepares for the data columns of a predicate. */
  GeneratedPartitions(Metadata metadata, List<ColumnPath> columns, Predicate predicate) {
    StructType schema = metadata.schema();
    for (StructField partition :
        columns.isEmpty() ? List.<StructField>of() : metadata.partitionSchema().fields()) {
      Derivation derivation =
          partition
              .metadataText(StructField.GENERATION_EXPRESSION)
              .flatMap(Derivation::of)
              .orElse(null);
      for (ColumnPath column : columns) {
        if (derivation != null
            && column.startsWith(derivation.source())
            && derivation.source().startsWith(column)
            && StringLimits.charAt(schema, column).isEmpty()
            && StringLimits.charAt(schema, ColumnPath.of(partition.name())).isEmpty()) {
          sources
              .computeIfAbsent(
                  column,
                  path -> new Source(schema.find(path).orElseThrow().type(), new LinkedHashMap<>()))
              .partitions()
              .put(partition, derivation);
        }
      }
    }
    prefixesEnd = !sources.isEmpty() && !hasLastCharacter(predicate);
  }

  /**
   * Returns the bounds of a column, as tight as both the statistics and the partition make them.
   */
  Bounds narrow(Bounds known, FileAction file, ColumnPath column) {
    Source source = sources.get(column);
    if (source == null || file.size() < 0) {
      return known;
    }
    Bounds bounds = known;
    TimeWindow window = null;
    for (Map.Entry<StructField, Derivation> entry : source.partitions().entrySet()) {
      StructField partition = entry.getKey();
      Derivation derivation = entry.getValue();
      // NULL says nothing: it is also how an empty text is stored, and what a bad unit gives.
      Object value = FileFilter.partitionValue(file, partition, ZoneOffset.UTC);
      if (value != null && TimeWindow.isTime(source.type())) {
        window = window == null ? new TimeWindow(source.type()) : window;
        window.add(derivation, partition.type(), value);
      } else if (value != null && partition.type().equals(source.type()) && !derivation.ofDate()) {
        bounds = intersect(bounds, boundsOf(derivation, value));
      }
    }
    return window == null ? bounds : intersect(bounds, window.bounds());
  }

  private Bounds boundsOf(Derivation derivation, Object value) {
    if (derivation.kind() == Derivation.Kind.PREFIX && value instanceof String prefix) {
      boolean whole =
          prefix.codePointCount(0, prefix.length()) < Integer.parseInt(derivation.argument());
      return whole
          ? Bounds.exactly(prefix)
          : new Bounds(prefix, prefixesEnd ? prefix + LAST_CHARACTER : null, false, true);
    }
    return derivation.kind() == Derivation.Kind.COPY
            && !Values.isFloating(value)
            && !(value instanceof byte[])
        ? Bounds.exactly(value)
        : Bounds.UNKNOWN;
  }

  private static Bounds intersect(Bounds a, Bounds b) {
    return new Bounds(
        tighter(a.min(), b.min(), 1),
        tighter(a.max(), b.max(), -1),
        a.mayHaveNulls() && b.mayHaveNulls(),
        a.mayHaveValues() && b.mayHaveValues());
  }

  private static @Nullable Object tighter(@Nullable Object a, @Nullable Object b, int direction) {
    return a == null || (b != null && direction * Integer.signum(Values.compare(b, a)) > 0) ? b : a;
  }

  private static boolean hasLastCharacter(Predicate predicate) {
    if (predicate instanceof Predicate.Junction junction) {
      return junction.terms().stream().anyMatch(GeneratedPartitions::hasLastCharacter);
    }
    Object literals = predicate instanceof Predicate.In in ? in.values() : predicate;
    return literals.toString().contains(LAST_CHARACTER);
  }
}
