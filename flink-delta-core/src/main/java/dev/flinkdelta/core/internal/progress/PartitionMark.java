package dev.flinkdelta.core.internal.progress;

import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Whether a partition is done. The log holds it as a {@code txn} action, so it changes in the same
 * commit as the partition's rows, and outlives the job that wrote them.
 *
 * @param key the partition's folder under the columns' physical names, which a rename leaves alone
 * @param since when the partition came into this state, in epoch milliseconds
 */
public record PartitionMark(String key, State state, long since) {
  private static final String PREFIX = "flink-partition/";

  /** The log holds these by their position, as the {@code txn} version. */
  public enum State {
    /** It has rows that no signal covers, and may get more. */
    OPEN,
    /** It is done, but a crash may have come before the signal. */
    DONE,
    SIGNALLED
  }

  /** Returns the marks of a version by their keys. */
  public static Map<String, PartitionMark> allOf(@Nullable Snapshot snapshot) {
    Map<String, PartitionMark> marks = new LinkedHashMap<>();
    if (snapshot == null) {
      return marks;
    }
    State[] states = State.values();
    for (SetTransaction txn : snapshot.transactions()) {
      if (isEntry(txn) && txn.version() >= 0 && txn.version() < states.length) {
        String key = txn.appId().substring(PREFIX.length());
        long since = Objects.requireNonNullElse(txn.lastUpdated(), 0L);
        marks.put(key, new PartitionMark(key, states[(int) txn.version()], since));
      }
    }
    return marks;
  }

  /** Tells a partition's {@code txn} entry from those of streams. */
  public static boolean isEntry(SetTransaction txn) {
    return txn.appId().startsWith(PREFIX);
  }

  /** Returns the key of a partition, given its values by column name. */
  public static String keyOf(StructType columns, Map<String, @Nullable String> values) {
    return columns.fields().stream()
        .map(column -> PartitionValues.folder(column.physicalName(), values.get(column.name())))
        .collect(Collectors.joining("/"));
  }

  /** Returns the values by column name, unless the table is now partitioned in another way. */
  public Optional<Map<String, @Nullable String>> values(StructType columns) {
    Map<String, @Nullable String> stored = PartitionValues.ofFolders(key);
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    columns
        .fields()
        .forEach(column -> values.put(column.name(), stored.get(column.physicalName())));
    return keyOf(columns, values).equals(key) ? Optional.of(values) : Optional.empty();
  }

  public boolean isDone() {
    return state != State.OPEN;
  }

  @SuppressWarnings("EnumOrdinal")
  public SetTransaction action() {
    return new SetTransaction(PREFIX + key, state.ordinal(), since);
  }
}
