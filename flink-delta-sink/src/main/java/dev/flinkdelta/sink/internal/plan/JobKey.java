package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.NameLists;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.merge.MergeColumns;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import dev.flinkdelta.rows.internal.merge.MergeSettings;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the key by which a job upserts. */
public final class JobKey {
  private JobKey() {}

  /**
   * Returns the key to upsert by, or null to append. A job that declares no key uses the table's,
   * because appending could give a key two rows.
   */
  public static @Nullable UpsertKey of(SinkSpec spec, Metadata table) {
    List<String> declared = PrimaryKeys.of(spec.definition());
    List<String> stored = PrimaryKeys.of(table);
    List<String> key = stored.isEmpty() ? declared : stored;
    String ordering = spec.options().get(DeltaOptions.SINK_ORDERING_COLUMN);
    if (!declared.isEmpty() && !NameLists.sameSet(declared, key)) {
      throw new DeltaException(
          "Cannot write to %s: the job's primary key is %s, but the table's is %s. Declare the table's key, or change it with ALTER TABLE."
              .formatted(spec, declared, stored));
    } else if (key.isEmpty() && ordering != null) {
      throw new DeltaException(
          "Cannot write to %s: 'sink.ordering-column' orders the changes to a key, but there is no primary key. Declare one, or remove the option."
              .formatted(spec));
    }
    if (key.isEmpty()) {
      // Only the declaration counts: 0.1.0 stored these properties on any table, and appended.
      var unused = merging(spec, spec.definition(), key);
      return null;
    } else if (mayKeepARowOfAWrittenKey(spec.mode(), key, table)) {
      throw new DeltaException(
          "Cannot overwrite a part of %s: a new row's primary key %s might also be in the part that stays. Use DELETE and INSERT INTO, which upserts."
              .formatted(spec, key));
    }
    MergeSettings merging = merging(spec, table, key);
    return new UpsertKey(
            key,
            orRefuse(spec, () -> ordering(merging, ordering)),
            ordering == null,
            merging.planName())
        .in(table);
  }

  /**
   * Returns the key of a mirrored table, or null if it has none.
   *
   * @param positionColumn the column that holds each change's place in the source's log, if any
   */
  public static @Nullable UpsertKey ofMirrored(
      TableRef table, Metadata metadata, @Nullable String positionColumn) {
    List<String> key = PrimaryKeys.of(metadata);
    if (key.isEmpty()) {
      return null;
    }
    // A delete may carry only its key, and would then always be too late.
    List<String> sequence = MergeSettings.of(metadata).sequence();
    if (!sequence.isEmpty()
        && !NameLists.sameSet(sequence, Stream.ofNullable(positionColumn).toList())) {
      throw new DeltaException(
          "Cannot mirror into %s: it orders its rows by 'sequence.field' %s, but a mirror applies changes in the source's order. Unset that property with ALTER TABLE."
              .formatted(table, sequence));
    }
    return new UpsertKey(key, positionColumn).in(metadata);
  }

  /** Tells whether the job drops retractions, in which it may differ from the table. */
  public static boolean ignoresDeletes(Metadata definition, Metadata table) {
    return MergeSettings.of(definition)
        .ignoresDeletes()
        .or(MergeSettings.of(table)::ignoresDeletes)
        .orElse(false);
  }

  /**
   * Returns the columns by which whole rows replace each other. An engine that merges needs late
   * changes too, so it orders them itself.
   */
  public static List<String> ordering(MergeSettings table, @Nullable String orderingColumn) {
    List<String> sequence = table.sequence();
    if (orderingColumn == null) {
      return table.merges() ? List.of() : sequence;
    } else if (table.merges()) {
      throw new DeltaException(
          "'sink.ordering-column' drops late changes, which the merge engine %s needs. Use 'sequence.field'."
              .formatted(table.engine()));
    } else if (!sequence.isEmpty() && !NameLists.sameSet(sequence, List.of(orderingColumn))) {
      throw new DeltaException(
          "'sink.ordering-column' and 'sequence.field' name different columns. Keep one of them.");
    }
    return List.of(orderingColumn);
  }

  /** Returns the table's settings, once it is clear that the job asks for no others. */
  private static MergeSettings merging(SinkSpec spec, Metadata table, List<String> key) {
    MergeSettings declared = orRefuse(spec, () -> MergeSettings.of(spec.definition()));
    MergeSettings stored = orRefuse(spec, () -> MergeSettings.of(table));
    List<String> differences = new ArrayList<>(declared.differencesFrom(stored));
    differences.remove(MergeProperties.IGNORE_DELETE);
    // Like an ordering column, this only decides which of the job's own changes count.
    boolean ownSequence =
        !stored.merges()
            && stored.sequence().isEmpty()
            && differences.remove(MergeProperties.SEQUENCE);
    if (!differences.isEmpty()) {
      throw new DeltaException(
          "Cannot write to %s: the job and the table differ in %s, and all writers must merge alike. Leave that out of the job, or change the table with ALTER TABLE."
              .formatted(spec, differences));
    }
    return orRefuse(
        spec,
        () -> {
          MergeColumns.check(table, key);
          return ownSequence ? declared : stored;
        });
  }

  private static <T> T orRefuse(SinkSpec spec, Supplier<T> step) {
    try {
      return step.get();
    } catch (DeltaException e) {
      throw new DeltaException("Cannot write to " + spec + ". " + e.getMessage());
    }
  }

  private static boolean mayKeepARowOfAWrittenKey(
      WriteMode mode, List<String> key, Metadata table) {
    List<String> partitioning =
        mode.kind() == WriteMode.Kind.OVERWRITE_DYNAMIC
            ? table.partitionColumns()
            : List.copyOf(mode.partition().keySet());
    return mode.condition() != null
        || !NameLists.lowerCase(key).containsAll(NameLists.lowerCase(partitioning));
  }
}
