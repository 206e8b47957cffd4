package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import java.io.IOException;
import org.apache.flink.api.common.eventtime.SerializableTimestampAssigner;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.util.Collector;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Wraps files and changes for one sort, which puts each file before the changes to its rows. So no
 * task holds the list of files. The key is a hash of the path, which sorts much faster than text.
 */
final class SortRecords {
  private static final int KEY = 0;
  private static final int RANK = 1;
  private static final int FILE = 2;
  private static final int CHANGE = 3;
  private static final int INSERTS_PER_KEY = 1 << 20;

  private SortRecords() {}

  static TypeInformation<RowData> type(ChangeLayout layout) {
    return InternalTypeInfo.ofFields(
        new BigIntType(),
        new BigIntType(),
        new VarBinaryType(VarBinaryType.MAX_LENGTH),
        layout.type().copy(true));
  }

  /** Orders the records: Flink sorts a batch job's keyed input by key and then by timestamp. */
  record Order() implements KeySelector<RowData, Long>, SerializableTimestampAssigner<RowData> {
    @Override
    public Long getKey(RowData sorted) {
      return sorted.getLong(KEY);
    }

    @Override
    public long extractTimestamp(RowData sorted, long previous) {
      return sorted.getLong(RANK);
    }
  }

  static boolean isFile(RowData sorted) {
    return !sorted.isNullAt(FILE);
  }

  static AddFile file(RowData sorted) throws IOException, ClassNotFoundException {
    return InstantiationUtil.deserializeObject(
        sorted.getBinary(FILE), SortRecords.class.getClassLoader());
  }

  static RowData change(RowData sorted, ChangeLayout layout) {
    return sorted.getRow(CHANGE, layout.type().getFieldCount());
  }

  /** FNV-1a, seeded by the statement so that a collision, which is an error, does not repeat. */
  private static long hash(ChangePlan plan, String path) {
    long hash = plan.operation().commitId().hashCode();
    for (int i = 0; i < path.length(); i++) {
      hash = (hash ^ path.charAt(i)) * 0x100000001B3L;
    }
    return hash;
  }

  /** Lists the files that the query may have found rows in. */
  record OfFiles(ChangePlan plan) implements FlatMapFunction<Integer, RowData> {
    @Override
    public void flatMap(Integer start, Collector<RowData> out) throws IOException {
      FileFilter filter = new FileFilter(plan.metadata(), plan.reads().targets(), plan.zone());
      try (CloseableIterator<AddFile> files = plan.snapshot().files()) {
        while (files.hasNext()) {
          AddFile file = files.next();
          if (filter.mightMatch(file)) {
            byte[] bytes = InstantiationUtil.serializeObject(file);
            out.collect(GenericRowData.of(hash(plan, file.path()), 0L, bytes, null));
          }
        }
      }
    }
  }

  /** Keys a change by its file, and inserts in long runs, so that they make few files. */
  static final class OfChanges extends RichMapFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final ChangePlan plan;
    private transient @Nullable StringData lastPath;
    private transient long lastKey;
    private transient long inserts;

    OfChanges(ChangePlan plan) {
      this.plan = plan;
    }

    @Override
    public RowData map(RowData change) {
      ChangeLayout layout = plan.layout();
      if (change.isNullAt(layout.fileField())) {
        long task = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        return GenericRowData.of((task << 32) + inserts++ / INSERTS_PER_KEY, inserts, null, change);
      }
      StringData path = change.getString(layout.fileField());
      if (!path.equals(lastPath)) {
        lastPath = ((BinaryStringData) path).copy();
        lastKey = hash(plan, path.toString());
      }
      return GenericRowData.of(lastKey, change.getLong(layout.positionField()) + 1, null, change);
    }
  }
}
