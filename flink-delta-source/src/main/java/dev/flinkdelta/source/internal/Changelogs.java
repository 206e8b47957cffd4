package dev.flinkdelta.source.internal;

import dev.flinkdelta.source.internal.changelog.KeyProjection;
import dev.flinkdelta.source.internal.changelog.VersionOrderOperator;
import dev.flinkdelta.source.internal.consumer.ScanConsumer;
import dev.flinkdelta.source.internal.spec.ScanColumn;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.table.data.RowData;

/** Builds the two operators that read a table as an ordered changelog. */
public final class Changelogs {
  private Changelogs() {}

  /**
   * Adds the operators to a job.
   *
   * @param key the key's columns; unless the scan reads them all, the whole row is the key
   * @param uids gives each operator's uid from its role
   */
  public static SingleOutputStreamOperator<RowData> read(
      StreamExecutionEnvironment env,
      ScanSpec spec,
      List<String> key,
      Function<String, Optional<String>> uids) {
    ScanSource source = new ScanSource(spec);
    DataStreamSource<RowData> changes =
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "Delta " + spec.table());
    KeyProjection rowKey =
        new KeyProjection(spec.rowType(), keyFields(spec.query().columns(), key));
    DataStream<RowData> keyed = changes.keyBy(rowKey, Types.INT);
    // Unaligned checkpoints would store watermarks that are in flight. After rescaling, one could
    // be replayed for a reader that still has older splits, and release a version too early.
    ((PartitionTransformation<RowData>) keyed.getTransformation())
        .getPartitioner()
        .disableUnalignedCheckpoints();
    ScanConsumer consumer = source.consumer();
    SingleOutputStreamOperator<RowData> ordered =
        keyed.transform(
            "Order by version",
            source.getProducedType(),
            new VersionOrderOperator(
                spec.rowType(),
                rowKey,
                spec.query().eventTime(),
                spec.table(),
                consumer == null ? null : consumer.owner()));
    uids.apply("changes").ifPresent(changes::uid);
    uids.apply("version-order").ifPresent(ordered::uid);
    // The ordering operator keeps the job's parallelism: a rebalance after it would undo its work.
    spec.options().parallelism().ifPresent(changes::setParallelism);
    return ordered;
  }

  private static List<Integer> keyFields(List<ScanColumn> columns, List<String> key) {
    List<Integer> data =
        IntStream.range(0, columns.size())
            .filter(i -> columns.get(i) instanceof ScanColumn.Data)
            .boxed()
            .toList();
    List<Integer> keyed =
        data.stream()
            .filter(i -> key.stream().anyMatch(((ScanColumn.Data) columns.get(i))::isColumn))
            .toList();
    return key.isEmpty() || keyed.size() < key.size() ? data : keyed;
  }
}
