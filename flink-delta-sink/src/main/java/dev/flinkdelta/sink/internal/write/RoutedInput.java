package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.options.RecordOptions;
import dev.flinkdelta.sink.internal.plan.SinkSpec;
import dev.flinkdelta.sink.internal.state.WriteResult;
import java.io.IOException;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Sends each record to the table that a function names, in the sink's folder. */
public record RoutedInput<T>(SinkInput<T> input, TableNames<T> router) implements SinkInput<T> {
  /** Names a record's table. */
  public interface TableNames<T> extends Serializable {
    @Nullable String tableOf(T record) throws Exception;
  }

  /** Names come from data, so none may leave the folder or lead into another table. */
  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}][\\p{L}\\p{N}_.-]{0,79}");

  @Override
  public Prepared<T> prepare(SinkSpec spec, DataStream<T> records) {
    if (!spec.mode().appends()) {
      throw new DeltaException(
          "Cannot overwrite the tables in " + spec + ": a sink that routes can only append.");
    }
    return new Prepared<>(records, null);
  }

  @Override
  public TableWriter<T> open(WriterContext context, TableRef folder) {
    int limit = context.spec().options().get(RecordOptions.SINK_MAX_TABLES);
    Map<String, TableWriter<T>> writers = new LinkedHashMap<>();
    return new TableWriter<>() {
      @Override
      public void write(T record) throws IOException {
        String name = route(record);
        TableWriter<T> writer = writers.get(name);
        if (writer == null) {
          if (!NAME.matcher(name).matches()) {
            throw new BadRowException(
                "its table's name must be at most 80 letters, digits and _.- and start with a letter or digit");
          } else if (writers.size() >= limit) {
            throw new BadRowException(
                "its table `%s` would be one more than the %d of 'sink.max-tables'"
                    .formatted(name, limit));
          }
          writer = input.open(context, folder.at(folder.root().child(name)));
          writers.put(name, writer);
        }
        try {
          writer.write(record);
        } catch (BadRowException e) {
          throw e.in(folder.root().child(name));
        }
      }

      @Override
      public void flush(boolean endOfInput, List<WriteResult> results) throws IOException {
        for (TableWriter<T> writer : writers.values()) {
          writer.flush(endOfInput, results);
        }
      }

      @Override
      public void close() {
        IOUtils.closeAllQuietly(writers.values());
      }
    };
  }

  private String route(T record) {
    @Nullable String name;
    try {
      name = router.tableOf(record);
    } catch (Exception e) {
      throw new BadRowException("the routing function failed with " + e);
    }
    if (name == null) {
      throw new BadRowException("the routing function named no table");
    }
    return name;
  }

  @Override
  public String describe(T record) {
    return input.describe(record);
  }
}
