package dev.flinkdelta.benchmarks.data;

import java.util.List;
import org.apache.flink.connector.datagen.source.GeneratorFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;

/** Rows that are the same in every run. A function may reuse the row that it returns. */
public interface Dataset extends GeneratorFunction<Long, RowData> {
  /** Returns the columns, as DDL. */
  String columns();

  default RowType rowType() {
    return (RowType) LogicalTypeParser.parse("ROW<" + columns() + ">", getClass().getClassLoader());
  }

  /** Returns aggregates that together read every column. The first few are cheap. */
  List<String> checksums();

  /** Returns well-mixed bits that depend only on a number. */
  static long hash(long number) {
    long bits = (number + 1) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
    return bits ^ (bits >>> 31);
  }

  /** Returns a number below a bound, from the low 32 of some random bits. */
  static int below(long bits, int bound) {
    return (int) (((bits & 0xFFFFFFFFL) * bound) >>> 32);
  }

  /** Returns an aggregate that reads a string's content at little cost. */
  static String endsWith(String column, String end) {
    return "COUNT(*) FILTER (WHERE " + column + " LIKE '%" + end + "')";
  }
}
