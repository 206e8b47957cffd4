package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.compact.ZCurve;
import dev.flinkdelta.rows.internal.compact.ZSample;
import dev.flinkdelta.table.internal.maintenance.ZOrderJob.Input;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple3;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.streaming.api.windowing.windows.GlobalWindow;
import org.apache.flink.util.Collector;

/** Samples the files of each group, and draws the group's curve. */
final class ZSampler {
  /** The curve of the group whose new files start at a number. */
  record Drawn(int firstFile, ZCurve curve) implements Serializable {}

  private ZSampler() {}

  /** Turns packed inputs into a packed {@link Drawn} for each group that has rows. */
  @SuppressWarnings("serial") // Its lambdas travel only in the graph of this job.
  static DataStream<byte[]> curves(
      DataStream<byte[]> inputs,
      TableRef table,
      Metadata metadata,
      List<ColumnPath> columns,
      int cellsPerFile) {
    ZSample sampler = new ZSample(table, metadata, columns);
    return inputs
        .flatMap(
            (byte[] packed, Collector<Tuple3<Integer, Integer, byte[][]>> out) ->
                sample(sampler, packed, out),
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

  /** Emits the group's first file number, its count of files, and a point. */
  private static void sample(
      ZSample sampler, byte[] packed, Collector<Tuple3<Integer, Integer, byte[][]>> out)
      throws IOException {
    Input input = JobMessages.unpack(packed);
    ZOrderJob.Group group = input.group();
    sampler.take(
        input.file(),
        input.index(),
        group.size(),
        point -> out.collect(Tuple3.of(group.firstFile(), group.size().files(), point)));
  }
}
