package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Sends each record to the table that a function names.
 *
 * @param database the database of the tables in the sink's catalog, or null for the sink's folder
 * @param shuffled whether records are shuffled by the keys of their tables
 */
public record RoutedInput<T>(
    SinkInput<T> input, TableNames<T> router, @Nullable String database, boolean shuffled)
    implements SinkInput<T> {
  /** Names a record's table. */
  public interface TableNames<T> extends Serializable {
    @Nullable String tableOf(T record) throws Exception;
  }

  private record Open<T>(RoutedTables.Target target, TableWriter<T> writer) {}

  @Override
  public Prepared<T> prepare(SinkSpec spec, DataStream<T> records) {
    if (!spec.mode().appends()) {
      throw new DeltaException(
          "Cannot overwrite the tables in " + spec + ": a sink that routes can only append.");
    }
    return new Prepared<>(shuffled ? KeyShuffle.apply(records, spec, this) : records, null);
  }

  @Override
  public ToIntFunction<T> streamKeys(SinkSpec spec, TableRef folder) {
    RoutedTables<T> tables = new RoutedTables<>(spec, this);
    Map<String, ToIntFunction<T>> keys = new HashMap<>();
    return record -> {
      String name = tables.nameOf(record);
      if (!keys.containsKey(name)) {
        RoutedTables.Target target = tables.open(name, record, keys.size());
        keys.put(name, input.streamKeys(target.spec(), target.table()));
      }
      return Objects.requireNonNull(keys.get(name)).applyAsInt(record);
    };
  }

  @Override
  public TableWriter<T> open(WriterContext context, TableRef folder) {
    RoutedTables<T> tables = new RoutedTables<>(context.spec(), this);
    Map<String, Open<T>> open = new LinkedHashMap<>();
    Set<String> written = new LinkedHashSet<>();
    SharedMemory memory = new SharedMemory(context.budget());
    return new TableWriter<>() {
      @Override
      public void write(T record) throws IOException {
        String name = tables.nameOf(record);
        Open<T> table = open.get(name);
        if (table == null) {
          RoutedTables.Target target = tables.open(name, record, open.size());
          table = new Open<>(target, input.open(contextOf(context, target), target.table()));
          open.put(name, table);
        }
        written.add(name);
        if (memory.hasShrunk()) {
          for (Open<T> each : open.values()) {
            each.writer().trim();
          }
        }
        try {
          table.writer().write(record);
        } catch (BadRowException e) {
          throw e.in(table.target().table().root());
        }
      }

      @Override
      public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
        for (Map.Entry<String, Open<T>> table : open.entrySet()) {
          if (!written.remove(table.getKey())) {
            table.getValue().writer().trim();
            continue;
          }
          List<WriteResult> own = new ArrayList<>();
          table.getValue().writer().flush(endOfInput, own);
          ObjectName name = table.getValue().target().name();
          own.forEach(result -> results.add(name == null ? result : result.routedTo(name)));
        }
      }

      @Override
      public void close() {
        IOUtils.closeAllQuietly(open.values().stream().map(Open::writer).toList());
      }
    };
  }

  /** Plans the upserts of one table, as the client does for a sink that has only one. */
  private WriterContext contextOf(WriterContext shared, RoutedTables.Target target) {
    UpsertKey key = KeyShuffle.keyOf(target.spec(), target.table());
    if (key != null
        && !shuffled
        && shared.flink().getTaskInfo().getNumberOfParallelSubtasks() > 1) {
      throw new DeltaException(
          "Cannot append to %s: it has a primary key, which this job was not planned for and could repeat. Call upsert() on the sink's builder."
              .formatted(target.table()));
    } else if (key != null && key.isOrdered() && input instanceof RowInput) {
      throw new DeltaException(
          "Cannot route changes to %s: they are ordered by %s, which needs a memory of deletes. Use a sink for this table alone."
              .formatted(target.table(), key.ordering()));
    }
    return shared.forTable(target.spec(), shared.plan().withKey(key));
  }

  @Override
  public boolean hasManyTables() {
    return true;
  }

  @Override
  public List<ConfigOption<?>> ownOptions() {
    return List.of(MirrorOptions.PRIMARY_KEY, MirrorOptions.PARTITION_BY);
  }

  @Override
  public String describe(T record) {
    return input.describe(record);
  }
}
