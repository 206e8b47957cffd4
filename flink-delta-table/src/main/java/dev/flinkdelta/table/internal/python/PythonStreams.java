package dev.flinkdelta.table.internal.python;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.guard.Ranges;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;

/** Converts streams between the rows of PyFlink and those of the connector. */
public final class PythonStreams {
  private PythonStreams() {}

  /** Returns a changelog of the table as rows that a Python function can take. */
  public static DataStream<Row> fromChangelog(String table, DataStream<RowData> rows, String uid) {
    RowType rowType = ((InternalTypeInfo<RowData>) rows.getType()).toRowType();
    PythonTypes types = new PythonTypes(table);
    TypeInformation<Row> info = types.forReading(rowType);
    RowConverter converter = new RowConverter(types.bind(rowType, info));
    return inOrder(rows, row -> (Row) converter.toPython(row), info)
        .name("To Python rows")
        .uid(uid + "-python-rows");
  }

  /** Returns a Python stream as the input of a sink for this row type, or says why it is none. */
  public static <T> DataStream<RowData> forSink(String table, DataStream<T> rows, RowType rowType) {
    DataType bound = new PythonTypes(table).bind(rowType, rows.getType());
    RowConverter converter = new RowConverter(bound);
    MapFunction<T, RowData> convert =
        row -> {
          checkFits(table, row, rowType);
          return converter.fromPython(row);
        };
    return inOrder(rows, convert, InternalTypeInfo.of(rowType)).name("To Delta rows");
  }

  /** Flink's converter would make NULL of a decimal that is too large. */
  public static void checkFits(String table, Object row, RowType rowType) {
    Object misfit = Ranges.misfit(row, rowType);
    if (misfit != null) {
      throw new DeltaException(
          "Cannot write to %s: %s does not fit its column in %s. Widen the column, or change the value."
              .formatted(table, misfit, rowType));
    }
  }

  /** With another parallelism, Flink would deal the rows out and mix up each key's changes. */
  private static <T, R> SingleOutputStreamOperator<R> inOrder(
      DataStream<T> input, MapFunction<T, R> function, TypeInformation<R> type) {
    Transformation<T> before = input.getTransformation();
    SingleOutputStreamOperator<R> output = input.map(function, type);
    output
        .getTransformation()
        .setParallelism(before.getParallelism(), before.isParallelismConfigured());
    return output;
  }
}
