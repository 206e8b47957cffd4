package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.compact.ZCurve;
import dev.flinkdelta.rows.internal.compact.ZPoints;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.functions.co.BroadcastProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;

/**
 * Reads files, and emits for each row its file's index, its cell, its position and itself. In batch
 * mode, Flink delivers all the broadcast curves before the first file.
 */
final class ZCells
    extends BroadcastProcessFunction<byte[], byte[], Tuple4<Integer, Integer, Integer, RowData>> {
  private static final long serialVersionUID = 1L;

  /** Flink asks for a descriptor, but a batch job has no checkpoints to keep the curves in. */
  static final MapStateDescriptor<Integer, Integer> NO_STATE =
      new MapStateDescriptor<>("unused", Types.INT, Types.INT);

  private final TableRef table;
  private final Metadata metadata;
  private final ZPoints points;
  private final int cellsPerFile;
  private final HashMap<Integer, ZCurve> curves = new HashMap<>();

  ZCells(TableRef table, Metadata metadata, List<ColumnPath> columns, int cellsPerFile) {
    this.table = table;
    this.metadata = metadata;
    this.points = new ZPoints(RewriteReader.rowType(table, metadata), columns);
    this.cellsPerFile = cellsPerFile;
  }

  @Override
  public void processBroadcastElement(
      byte[] packed, Context context, Collector<Tuple4<Integer, Integer, Integer, RowData>> out) {
    ZSampler.Drawn drawn = JobMessages.unpack(packed);
    curves.put(drawn.firstFile(), drawn.curve());
  }

  @Override
  public void processElement(
      byte[] packed,
      ReadOnlyContext context,
      Collector<Tuple4<Integer, Integer, Integer, RowData>> out)
      throws IOException {
    ZOrderJob.Input input = JobMessages.unpack(packed);
    int firstCell = input.group().firstFile() * cellsPerFile;
    // Absent when the sample is empty: the group has far fewer rows than its size suggested.
    ZCurve curve = curves.get(input.group().firstFile());
    new RewriteReader(table, metadata)
        .read(
            input.file(),
            (row, position) -> {
              int cell = curve == null ? 0 : curve.cellOf(points.of(row, input.index(), position));
              out.collect(Tuple4.of(input.index(), firstCell + cell, position, row));
            });
  }
}
