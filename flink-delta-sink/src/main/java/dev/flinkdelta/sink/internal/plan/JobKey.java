package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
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
