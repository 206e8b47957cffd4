package example;

import dev.flinkdelta.sink.DeltaSink;
import dev.flinkdelta.source.DeltaSource;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/** Appends five rows to the table at the given path, then prints the table. */
public final class Example {
  private Example() {}

  public static void main(String[] args) throws Exception {
    String path = args[0];
    Configuration local = new Configuration().set(RestOptions.BIND_ADDRESS, "localhost");
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(local);
    RowType rowType =
        (RowType)
            DataTypes.ROW(
                    DataTypes.FIELD("id", DataTypes.BIGINT()),
                    DataTypes.FIELD("dt", DataTypes.STRING()))
                .getLogicalType();
    DataStream<RowData> stream =
        env.fromSequence(1, 5).map(Example::event, InternalTypeInfo.of(rowType));

    env.enableCheckpointing(10_000);
    stream.sinkTo(DeltaSink.forRowData(path, rowType).partitionBy("dt").build()).uid("events");
    env.execute("write events");

    DeltaSource source = DeltaSource.forBoundedRowData(path).build();
    env.fromSource(source, WatermarkStrategy.noWatermarks(), "events")
        .map(row -> "event " + row.getLong(0) + " on " + row.getString(1))
        .print();
    env.execute("read events");
  }

  private static RowData event(long id) {
    return GenericRowData.of(id, StringData.fromString("2026-01-0" + (1 + id % 2)));
  }
}
