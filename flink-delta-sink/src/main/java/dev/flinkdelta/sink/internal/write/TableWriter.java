package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.sink.internal.state.WriteResult;
import java.io.IOException;
import java.util.List;

/**
 * Writes records to files under their final names. One thread drives it.
 *
 * @param <T> the records
 */
public interface TableWriter<T> extends AutoCloseable {
  /** Writes a record, or throws a {@code BadRowException} and is as it was before. */
  void write(T record) throws IOException;

  /** Closes the open files, and adds what is to be committed to a list. More records may follow. */
  void flush(boolean endOfInput, List<WriteResult> results) throws IOException;

  /**
   * Gives up the memory that other tables need more: what exceeds its share, or all of it if no
   * record has come since the last flush. In that case it makes no request.
   */
  default void trim() throws IOException {}

  /** Drops what was not flushed. */
  @Override
  void close() throws IOException;
}
