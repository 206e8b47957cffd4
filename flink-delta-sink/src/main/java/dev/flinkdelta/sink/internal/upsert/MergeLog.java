package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.files.SideData;
import dev.flinkdelta.rows.internal.files.SideDataWriter;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.roaringbitmap.RoaringBitmap;

/**
 * The changes that a writer merged, for the committer to merge again if their rows turn out not to
 * be current. A sum is not idempotent, so the results alone would not do.
 *
 * <p>For each key, in order, the data holds: the number of rows that the writer took as current and
 * their locations, then each change with its length, then a length of 0. It ends with -1. A key may
 * occur again, and a row of the same batch is not listed.
 *
 * @param schema that of the {@link ChangeRows}
 * @param kept by canonical path, the current rows that the changes left as they were
 * @param starts by canonical path, the location of the first row of each file that is referred to
 */
record MergeLog(
    StructType schema, SideData data, Map<String, RoaringBitmap> kept, Map<String, Long> starts) {
  private static final int END = -1;

  /** Takes one change, which is reused, with the current rows if it is the first of its entry. */
  interface Visitor {
    void visit(BinaryRowData change, long[] current) throws IOException;
  }

  void read(TableRef table, Visitor visitor) throws IOException {
    BinaryRowData change = new BinaryRowData(schema.fields().size() + 1);
    data.read(
        table,
        in -> {
          MemorySegment bytes = MemorySegmentFactory.wrap(new byte[256]);
          for (int count = in.readInt(); count != END; count = in.readInt()) {
            long[] current = new long[count];
            for (int i = 0; i < count; i++) {
              current[i] = in.readLong();
            }
            for (int size = in.readInt(); size > 0; size = in.readInt()) {
              bytes = size > bytes.size() ? MemorySegmentFactory.wrap(new byte[size]) : bytes;
              in.readFully(bytes.getArray(), 0, size);
              change.pointTo(bytes, 0, size);
              visitor.visit(change, current);
              current = new long[0];
            }
          }
        });
  }

  /** Writes the data of one log after another. */
  static final class Writer implements Closeable {
    private final SideDataWriter data;

    Writer(TableRef table) {
      this.data = new SideDataWriter(table, "merged_changes");
    }

    void beginKey(long[] current, int count) throws IOException {
      DataOutputView out = data.next();
      out.writeInt(count);
      for (int i = 0; i < count; i++) {
        out.writeLong(current[i]);
      }
    }

    void add(BinaryRowData change) throws IOException {
      DataOutputView out = data.next();
      out.writeInt(change.getSizeInBytes());
      BinarySegmentUtils.copyToView(
          change.getSegments(), change.getOffset(), change.getSizeInBytes(), out);
    }

    void endKey() throws IOException {
      data.next().writeInt(0);
    }

    SideData finish() throws IOException {
      data.next().writeInt(END);
      return data.finish();
    }

    @Override
    public void close() throws IOException {
      data.close();
    }
  }
}
