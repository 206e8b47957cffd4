package dev.flinkdelta.sink.internal.evolve;

import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.options.RecordOptions;
import org.apache.flink.configuration.ReadableConfig;

/**
 * How far records may grow a table's schema.
 *
 * @param columns the fields of a table, nested ones too
 * @param depth the levels of rows, arrays and maps, where the record itself is the first
 */
public record RecordLimits(int columns, int depth) {
  public static RecordLimits of(ReadableConfig options) {
    return new RecordLimits(
        options.get(RecordOptions.SINK_MAX_COLUMNS), options.get(RecordOptions.SINK_MAX_NESTING));
  }

  public void checkDepth(int level) {
    if (level > depth) {
      throw new BadRowException(
          "the record nests deeper than the " + depth + " levels of 'sink.max-nesting'");
    }
  }

  public void checkColumns(long count) {
    if (count > columns) {
      throw new BadRowException(
          "the table would have more than the " + columns + " columns of 'sink.max-columns'");
    }
  }
}
