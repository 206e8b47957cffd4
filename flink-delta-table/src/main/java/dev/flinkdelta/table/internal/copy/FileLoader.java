package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.internal.schema.IdentityColumn;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.enforce.RowEnforcer;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.merge.MergeSettings;
import dev.flinkdelta.table.internal.maintenance.JobMessages;
import java.util.function.LongSupplier;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Turns each file that it is dealt into rows for the sink.
 *
 * <p>The sink applies the table's rules, but no longer knows where a row came from. So each row is
 * tried against them here first, where an error can name its file and line.
 */
final class FileLoader extends RichFlatMapFunction<byte[], RowData> {
  static final String ROW_COUNT = "copied-rows";
  private static final long serialVersionUID = 1L;

  private final CopyPlan plan;
  private final LongCounter count = new LongCounter();
  private transient RowEnforcer rules;
  private transient boolean merges;

  FileLoader(CopyPlan plan) {
    this.plan = plan;
  }

  @Override
  public void open(OpenContext context) {
    getRuntimeContext().addAccumulator(ROW_COUNT, count);
    rules =
        RowEnforcer.of(
            plan.table(),
            plan.metadata(),
            FlinkTypes.toFlink(plan.columns()),
            plan.zone(),
            FileLoader::anyIdentity);
    // A merge engine fills and checks a row only once it has been merged.
    merges =
        !PrimaryKeys.of(plan.metadata()).isEmpty() && MergeSettings.of(plan.metadata()).merges();
  }

  @Override
  public void flatMap(byte[] packed, Collector<RowData> out) {
    SourceFile file = plan.settings().format().withSelectedFolders(JobMessages.unpack(packed));
    plan.reading(
        file,
        storage -> {
          plan.settings()
              .format()
              .read(
                  storage,
                  file,
                  plan.columns(),
                  absent(file),
                  (row, number) -> {
                    check(row, number);
                    count.add(1L);
                    out.collect(row);
                  });
          return true;
        });
  }

  /** The sink draws the real values. */
  private static LongSupplier anyIdentity(StructField column) {
    long start = IdentityColumn.of(column).orElseThrow().start();
    return () -> start;
  }

  private void check(RowData row, long number) {
    try {
      if (!merges) {
        var unused = rules.apply(row);
      }
    } catch (BadRowException e) {
      throw new BadFileException(number, e.reason() + ". Correct or remove the row.");
    }
  }

  /**
   * Returns the values of the columns that a row leaves out: its folders', or else the defaults.
   */
  private @Nullable Object[] absent(SourceFile file) {
    StructType columns = plan.columns();
    @Nullable Object[] values = new Object[columns.size()];
    for (int i = 0; i < values.length && !merges; i++) {
      values[i] = rules.defaultOf(columns.field(i).name());
    }
    file.folderValues()
        .forEach(
            (name, text) -> {
              int index = columns.indexOf(name);
              if (index < 0) {
                throw new BadFileException(
                    0,
                    "its folder gives a value for `%s`, which is no column. Add it with COPY_OPTIONS ('mergeSchema' = 'true'), or pass over such names with FORMAT_OPTIONS ('recursiveFileLookup' = 'true')."
                        .formatted(name));
              }
              DataType type = columns.field(index).type();
              values[index] =
                  text == null ? null : plan.settings().values().reader(type).apply(text);
              if (text != null && values[index] == null) {
                throw new BadFileException(
                    0,
                    "column `%s` is %s, which cannot hold its folder's '%s'. Rename the folder."
                        .formatted(name, type, text));
              }
            });
    return values;
  }
}
