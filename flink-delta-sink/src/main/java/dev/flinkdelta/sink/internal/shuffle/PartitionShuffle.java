package dev.flinkdelta.sink.internal.shuffle;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.format.internal.types.FlinkTypes;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.runtime.io.network.api.writer.SubtaskStateMapper;
import org.apache.flink.runtime.plugable.SerializationDelegate;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.runtime.partitioner.StreamPartitioner;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.MathUtils;
import org.jspecify.annotations.Nullable;

/**
 * The shuffle of {@code delta.autoOptimize.optimizeWrite}. It is not a {@code partitionCustom},
 * because Flink refuses those in jobs with unaligned checkpoints.
 */
public final class PartitionShuffle extends StreamPartitioner<RowData> {
  private static final long serialVersionUID = 1L;

  private final RowData.FieldGetter[] columns;
  private transient @Nullable PartitionSpread spread;

  private PartitionShuffle(RowData.FieldGetter[] columns) {
    this.columns = columns;
  }

  /** Shuffles by the partition columns that the rows hold; generated ones may be absent. */
  public static DataStream<RowData> apply(
      DataStream<RowData> rows, RowType type, List<String> partitionColumns) {
    RowData.FieldGetter[] columns =
        partitionColumns.stream()
            .map(name -> FlinkTypes.indexOf(type, name))
            .filter(index -> index >= 0)
            .map(index -> RowData.createFieldGetter(type.getTypeAt(index).copy(true), index))
            .toArray(RowData.FieldGetter[]::new);
    return columns.length == 0
        ? rows
        : new DataStream<>(
            rows.getExecutionEnvironment(),
            new PartitionTransformation<>(rows.getTransformation(), new PartitionShuffle(columns)));
  }

  @Override
  public void setup(int writers) {
    super.setup(writers);
    spread = new PartitionSpread(writers);
  }

  @Override
  public int selectChannel(SerializationDelegate<StreamRecord<RowData>> record) {
    RowData row = record.getInstance().getValue();
    int hash = 0;
    for (RowData.FieldGetter column : columns) {
      Object value = column.getFieldOrNull(row);
      hash =
          31 * hash
              + (value instanceof byte[] bytes ? Arrays.hashCode(bytes) : Objects.hashCode(value));
    }
    return requireNonNull(spread).writerFor(MathUtils.bitMix(hash));
  }

  @Override
  public StreamPartitioner<RowData> copy() {
    return new PartitionShuffle(columns);
  }

  /** Any writer may take any row, so rows in flight can go anywhere after rescaling. */
  @Override
  public SubtaskStateMapper getDownstreamSubtaskStateMapper() {
    return SubtaskStateMapper.ROUND_ROBIN;
  }

  @Override
  public boolean isPointwise() {
    return false;
  }

  @Override
  public String toString() {
    return "DELTA_PARTITION";
  }
}
