package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.compact.RewriteWriter;
import dev.flinkdelta.rows.internal.compact.ZCurve;
import dev.flinkdelta.rows.internal.compact.ZSample;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.flink.api.common.operators.Order;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/**
 * Rewrites groups of files in Z-order. Each group, a partition or the input of a new cube, has its
 * own curve.
 *
 * <pre>
 * files ─► sample ─► draw a curve per group ─────┐ broadcast
 * files ─────────────────────────────► read, number each row's cell ─► sort by cell ─► write
 * </pre>
 *
 * <p>New files and their cells are numbered across all groups, so one integer both routes a row to
 * the task that writes its file and sorts it there.
 */
final class ZOrderJob {

  /** Bounds the size of the curves, which every task holds. */
  private static final int MAX_CELLS = 1 << 18;

  private static final int CELL_FIELD = 1;

  private ZOrderJob() {}

  /** The number of a group's first new file, and the group's size. */
  record Group(int firstFile, ZSample.Size size) implements Serializable {}

  /** A file to read, and its index in its group. */
  record Input(Group group, int index, AddFile file) implements Serializable {}

  private record Written(int file, Rewrite.Output output) implements Serializable {}

  static List<Rewrite> run(
      Session session, Snapshot snapshot, List<ColumnPath> columns, List<List<AddFile>> groups) {
    long targetSize = TableProperties.TARGET_FILE_SIZE.get(snapshot.metadata());
    List<Input> inputs = new ArrayList<>();
    TreeMap<Integer, Rewrite> rewrites = new TreeMap<>();
    int files = 0;
    for (List<AddFile> old : groups) {
      Group group = new Group(files, ZSample.Size.of(old, targetSize));
      for (int i = 0; i < old.size(); i++) {
        inputs.add(new Input(group, i, old.get(i).withStats(null)));
      }
      rewrites.put(files, new Rewrite(old, new ArrayList<>()));
      files += group.size().files();
    }
    int cellsPerFile = Math.max(1, Math.min(ZCurve.MAX_CELLS_PER_FILE, MAX_CELLS / files));

    List<Written> written =
        new ArrayList<>(write(session, snapshot, columns, inputs, cellsPerFile));
    written.sort(Comparator.comparingInt(Written::file));
    for (Written done : written) {
      rewrites.floorEntry(done.file()).getValue().outputs().add(done.output());
    }
    return List.copyOf(rewrites.values());
  }

  private static List<Written> write(
      Session session,
      Snapshot snapshot,
      List<ColumnPath> columns,
      List<Input> inputs,
      int cellsPerFile) {
    TableRef table = snapshot.table();
    Metadata metadata = snapshot.metadata();
    StreamExecutionEnvironment env = session.batchEnvironment();
    env.getConfig().enableObjectReuse();
    DataStream<byte[]> files = JobMessages.deal(env, inputs);
    DataStream<byte[]> curves = ZSampler.curves(files, table, metadata, columns, cellsPerFile);
    int tasks = JobMessages.parallelism(files);

    KeySelector<Tuple4<Integer, Integer, Integer, RowData>, Integer> fileOf =
        row -> row.f1 / cellsPerFile;
    var sorted =
        files
            .connect(curves.broadcast(ZCells.NO_STATE))
            .process(
                new ZCells(table, metadata, columns, cellsPerFile),
                Types.<Tuple4<Integer, Integer, Integer, RowData>>TUPLE(
                    Types.INT,
                    Types.INT,
                    Types.INT,
                    InternalTypeInfo.of(RewriteReader.rowType(table, metadata))))
            .setParallelism(tasks)
            .name("Read")
            .partitionCustom((Integer file, int count) -> file % count, fileOf)
            .fullWindowPartition()
            .sortPartition(CELL_FIELD, Order.ASCENDING)
            .setParallelism(tasks);
    return Reports.collect(
        sorted, "OPTIMIZE " + table, () -> new FileCutter(table, metadata, cellsPerFile));
  }

  /** Writes sorted rows, and starts a new file where their cells pass into one. */
  private static final class FileCutter
      implements Reports.Worker<Tuple4<Integer, Integer, Integer, RowData>, Written> {
    private final RewriteWriter writer;
    private final int cellsPerFile;
    private int file = -1;

    FileCutter(TableRef table, Metadata metadata, int cellsPerFile) {
      this.writer =
          new RewriteWriter(
              table, metadata, WriteOptions.DEFAULT.withTargetFileSize(Long.MAX_VALUE));
      this.cellsPerFile = cellsPerFile;
    }

    @Override
    public void accept(Tuple4<Integer, Integer, Integer, RowData> row, Consumer<Written> out)
        throws IOException {
      if (row.f1 / cellsPerFile != file) {
        finish(out);
        file = row.f1 / cellsPerFile;
      }
      writer.write(row.f3, row.f0, row.f2);
    }

    @Override
    public void finish(Consumer<Written> out) throws IOException {
      if (file >= 0) {
        out.accept(new Written(file, writer.finish()));
      }
    }

    @Override
    public void close() throws IOException {
      writer.close();
    }
  }
}
