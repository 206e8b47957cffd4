package dev.flinkdelta.cli.internal.output;

import org.apache.flink.types.Row;

/** Prints the rows of one result, a bounded batch at a time. Any thread may call it. */
public interface RowPrinter {
  void add(Row row);

  /** Prints the rows held so far. */
  void flush();

  /** Ends a result that is complete and flushed. */
  default void finish() {}
}
