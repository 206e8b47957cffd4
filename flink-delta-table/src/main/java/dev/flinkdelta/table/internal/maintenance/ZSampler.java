package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.read.ReadColumn;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.files.FileRows;
import dev.flinkdelta.table.internal.maintenance.ZOrderJob.Input;
import dev.flinkdelta.table.internal.maintenance.ZOrderJob.Partition;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.streaming.api.windowing.windows.GlobalWindow;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

/** Reads only the Z-order columns, samples them, and draws each partition's curve. */
final class ZSampler implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Gives files whose row counts are within about 6% of each other. */
  private static final int POINTS_PER_FILE = 256;

  private static final int MAX_POINTS = 500_000;

  private final TableRef table;
  private final Metadata metadata;
  private final RowType read;
  private final ZPoints points;

  /** The curve of the partition whose new files start at a number. */
  record Drawn(int firstFile, ZCurve curve) implements Serializable {}

  private ZSampler(TableRef table, Metadata metadata, List<ColumnPath> columns) {
    this.table = table;
    this.metadata = metadata;
    read =
        new RowType(
            FlinkTypes.toFlink(metadata.schema()).getFields().stream()
                .filter(
                    field ->
                        columns.stream().anyMatch(c -> c.names().get(0).equals(field.getName())))
                .toList());
    points = new ZPoints(read, columns);
  }

  /** Turns packed inputs into a packed {@link Drawn} for each partition that has rows. */
  @SuppressWarnings("serial") // Its lambdas travel only in the graph of this job.
  static DataStream<byte[]> curves(
      DataStream<byte[]> inputs,
      TableRef table,
      Metadata metadata,
      List<ColumnPath> columns,
      int cellsPerFile) {
    ZSampler sampler = new ZSampler(table, metadata, columns);
    return inputs
        .flatMap(
            sampler::sample,
            Types.TUPLE(Types.INT, Types.INT, Types.OBJECT_ARRAY(JobMessages.TYPE)))
        .setParallelism(JobMessages.parallelism(inputs))
        .name("Sample")
        .keyBy(point -> point.f0, Types.INT)
        .window(GlobalWindows.createWithEndOfStreamTrigger())
        .apply(
            (Integer firstFile,
                GlobalWindow window,
                Iterable<Tuple3<Integer, Integer, byte[][]>> sample,
                Collector<byte[]> out) -> {
              List<byte[][]> all = new ArrayList<>();
              sample.forEach(point -> all.add(point.f2));
              ZCurve curve = new ZCurve(all, sample.iterator().next().f1, cellsPerFile);
              out.collect(JobMessages.pack(new Drawn(firstFile, curve)));
            },
            JobMessages.TYPE)
        .name("Draw curves");
  }

  /** Emits the partition's first file number, its count of files, and a point. */
  private void sample(byte[] packed, Collector<Tuple3<Integer, Integer, byte[][]>> out)
      throws IOException {
    Input input = JobMessages.unpack(packed);
    Partition partition = input.partition();
    double share =
        Math.min(MAX_POINTS, (double) POINTS_PER_FILE * partition.files())
            / Math.max(1, partition.rows());
    SplittableRandom random = new SplittableRandom(input.file().path().hashCode());
    new FileRows(table, metadata, ReadColumn.allOf(read))
        .allBut(
            input.file(),
            DeletionVectors.read(table, input.file().deletionVector()),
            (row, position) -> {
              if (random.nextDouble() < share) {
                out.collect(
                    Tuple3.of(
                        partition.firstFile(),
                        partition.files(),
                        points.of(row, input.index(), position)));
              }
            });
  }
}
