package dev.flinkdelta.sink.testing;

import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.sink.DeltaSinkBuilder;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Numbered rows, and the jobs that most tests write them with. */
public final class Events {
  public static final RowType TYPE = type("id BIGINT, part STRING");

  private Events() {}

  public static RowType type(String columns) {
    return (RowType) LogicalTypeParser.parse("ROW<" + columns + ">", Events.class.getClassLoader());
  }

  /** Returns a row; strings are given as Java's. */
  public static RowData row(Object... fields) {
    GenericRowData row = GenericRowData.of(fields);
    for (int i = 0; i < fields.length; i++) {
      if (fields[i] instanceof String text) {
        row.setField(i, StringData.fromString(text));
      }
    }
    return row;
  }

  public static Feed<Long> feed(long from, long to) {
    return new Feed<>(Types.LONG).add(Feed.range(from, to));
  }

  public static DataStream<RowData> rows(DataStream<Long> ids) {
    return ids.map(id -> row(id, "p" + id % 3), InternalTypeInfo.of(TYPE));
  }

  public static DeltaSinkBuilder<RowData> sink(Table table) {
    return DeltaSink.forRowData(table.path(), TYPE);
  }

  public static Job start(Configuration config, Feed<Long> feed, DeltaSinkBuilder<RowData> sink)
      throws Exception {
    StreamExecutionEnvironment env = Job.env(config);
    rows(feed.read(env)).sinkTo(sink.build()).uid("sink");
    return new Job(env);
  }

  /** Writes rows in a job without checkpoints. */
  public static void write(RowType type, DeltaSinkBuilder<RowData> sink, RowData... rows)
      throws Exception {
    StreamExecutionEnvironment env = Job.env(new Configuration());
    // Serializers trust NOT NULL, and bad rows must reach the sink as they are.
    env.getConfig().enableObjectReuse();
    env.setParallelism(1);
    new Feed<RowData>(InternalTypeInfo.of(type))
        .add(List.of(rows))
        .end()
        .bounded(env)
        .sinkTo(sink.build());
    env.execute();
  }
}
