package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.files.SideData;
import dev.flinkdelta.rows.internal.files.SideDataWriter;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.function.LongConsumer;
import org.roaringbitmap.RoaringBitmap;

/**
 * The map between the old and the new positions of rewritten rows. It lists, in the order of the
 * new rows, runs of (old file, first old position, length), so that a file that is copied whole
 * takes a few bytes and rows in any order take about five each.
 */
final class RowOrigins implements Closeable {
  private final SideDataWriter runs;
  private int source;
  private long start;
  private long length;

  RowOrigins(TableRef table) {
    this.runs = new SideDataWriter(table, "row_origins");
  }

  /** Notes where the next new row came from. */
  void add(int input, long position) throws IOException {
    if (input != source || position != start + length) {
      endRun();
      source = input;
      start = position;
    }
    length++;
  }

  SideData finish() throws IOException {
    endRun();
    writeNumber(runs.next(), 0);
    return runs.finish();
  }

  /**
   * Reports, in ascending order, the number of each new row that came from a given position.
   *
   * @param positions for each old file
   */
  static void follow(
      TableRef table, SideData origins, List<RoaringBitmap> positions, LongConsumer newRows)
      throws IOException {
    origins.read(
        table,
        in -> {
          long row = 0;
          for (long count = readNumber(in); count > 0; count = readNumber(in)) {
            RoaringBitmap wanted = positions.get((int) readNumber(in));
            long first = readNumber(in);
            for (long at = wanted.nextValue((int) first);
                at >= 0 && at < first + count;
                at = wanted.nextValue((int) at + 1)) {
              newRows.accept(row + at - first);
            }
            row += count;
          }
        });
  }

  private void endRun() throws IOException {
    if (length > 0) {
      DataOutput out = runs.next();
      writeNumber(out, length);
      writeNumber(out, source);
      writeNumber(out, start);
      length = 0;
    }
  }

  private static void writeNumber(DataOutput out, long number) throws IOException {
    long rest = number;
    for (; rest > 0x7F; rest >>>= 7) {
      out.writeByte((int) rest | 0x80);
    }
    out.writeByte((int) rest);
  }

  private static long readNumber(DataInput in) throws IOException {
    long number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.readByte();
      number |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return number;
      }
    }
  }

  @Override
  public void close() throws IOException {
    runs.close();
  }
}
