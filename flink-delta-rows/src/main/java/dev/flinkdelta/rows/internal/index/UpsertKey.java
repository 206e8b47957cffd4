package dev.flinkdelta.rows.internal.index;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StringLimits;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.rows.internal.merge.MergeEngine;
import dev.flinkdelta.rows.internal.merge.MergeSettings;
import java.io.Serializable;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * What a job upserts by.
 *
 * @param columns the names of the primary key's columns
 * @param ordering the columns by which a newer row replaces an older, where the first counts most
 * @param orderMayBeNull whether NULL is their lowest value; otherwise it makes a bad row
 * @param engine the {@link MergeSettings#planName} of the table that the job was planned for
 * @param padded the key columns, in lower case, that are Spark's CHAR in the table
 */
public record UpsertKey(
    List<String> columns,
    List<String> ordering,
    boolean orderMayBeNull,
    String engine,
    Set<String> padded)
    implements Serializable {
  public UpsertKey {
    columns = List.copyOf(columns);
    ordering = List.copyOf(ordering);
    padded = Set.copyOf(padded);
  }

  public UpsertKey(
      List<String> columns, List<String> ordering, boolean orderMayBeNull, String engine) {
    this(columns, ordering, orderMayBeNull, engine, Set.of());
  }

  /** Describes upserts that replace whole rows, with one ordering column or none. */
  public UpsertKey(List<String> columns, @Nullable String ordering) {
    this(
        columns,
        ordering == null ? List.of() : List.of(ordering),
        false,
        MergeEngine.DEDUPLICATE.toString());
  }

  /** Returns this key with what a table's schema says of its columns. */
  public UpsertKey in(Metadata table) {
    Set<String> chars =
        columns.stream()
            .filter(name -> StringLimits.charAt(table.schema(), ColumnPath.of(name)).isPresent())
            .map(name -> name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
    return new UpsertKey(columns, ordering, orderMayBeNull, engine, chars);
  }

  public UpsertKey unordered() {
    return new UpsertKey(columns, List.of(), false, engine, padded);
  }

  public boolean isOrdered() {
    return !ordering.isEmpty();
  }

  /** Fails if the table has another merge engine than the job was planned for. */
  public void checkEngine(TableRef table, Metadata metadata) {
    String actual = MergeSettings.of(metadata).planName();
    if (!actual.equals(engine)) {
      throw new DeltaException(
          "Cannot write to %s: its merge engine is %s, but the job was planned for %s. Submit the job again, or set the engine back."
              .formatted(table, actual, engine));
    }
  }

  /** Fails unless a job with rows of this type can upsert into the table by this key. */
  public void check(TableRef table, RowType rowType, Metadata metadata) {
    KeyEncoder job = encoder(table, rowType);
    TableKeys.checkUpsertable(table, metadata);
    // No file is read, so any zone will do.
    new TableKeys(table, metadata, this, ZoneOffset.UTC).checkSameAs(job);
  }

  /** Returns this key under the names in data files, which stay when a column is renamed. */
  public UpsertKey stored(Metadata metadata) {
    return renamed(
        name -> metadata.schema().find(name).map(StructField::physicalName).orElse(name));
  }

  /** Undoes {@link #stored}, for the table as it is now. */
  public UpsertKey logical(TableRef table, Metadata metadata) {
    return renamed(
            stored ->
                metadata.schema().fields().stream()
                    .filter(field -> field.physicalName().equals(stored))
                    .findAny()
                    .orElseThrow(() -> columnChanged(table))
                    .name())
        .in(metadata);
  }

  public static DeltaException columnChanged(TableRef table) {
    return new DeltaException(
        "Cannot upsert into %s: a key or ordering column was dropped or changed its type while changes were waiting to be committed. Undo that, and stop the job with a savepoint before you do it again."
            .formatted(table));
  }

  private UpsertKey renamed(UnaryOperator<String> rename) {
    return new UpsertKey(
        columns.stream().map(rename).toList(),
        ordering.stream().map(rename).toList(),
        orderMayBeNull,
        engine);
  }

  public KeyEncoder encoder(TableRef table, RowType rowType) {
    List<KeyEncoder.Column> key = new ArrayList<>();
    for (String name : columns) {
      key.add(column(table, rowType, name, "primary key column"));
    }
    return new KeyEncoder(
        key,
        ordering.stream().map(name -> column(table, rowType, name, "ordering column")).toList(),
        orderMayBeNull);
  }

  private KeyEncoder.Column column(TableRef table, RowType rowType, String name, String role) {
    List<String> names = rowType.getFieldNames();
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).toLowerCase(Locale.ROOT).equals(name.toLowerCase(Locale.ROOT))) {
        KeyEncoder.Column column =
            new KeyEncoder.Column(
                names.get(i),
                i,
                rowType.getTypeAt(i),
                padded.contains(name.toLowerCase(Locale.ROOT)));
        if (column.form() == null) {
          throw new DeltaException(
              ("Cannot upsert into %s: the %s `%s` is %s. Use a number, string, binary, boolean,"
                      + " date or timestamp column.")
                  .formatted(table, role, name, column.type().asSummaryString()));
        }
        return column;
      }
    }
    throw new DeltaException(
        "Cannot upsert into %s: the %s `%s` is not among the columns %s. Name one of them."
            .formatted(table, role, name, names));
  }
}
