package dev.flinkdelta.rows.internal.compact;

import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.format.internal.write.ScratchFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Sorts rows by their cell on a curve, in bounded memory.
 *
 * <p>Cells are few, so no rows are compared. Each cell collects its rows in a buffer. When the
 * buffers together are full, each is appended to a temporary file, and a cell is later read back
 * piece by piece.
 */
final class CellSorter implements Closeable {
  /** Takes a row with the place that it came from. */
  @FunctionalInterface
  interface Visitor {
    void visit(RowData row, int input, int position) throws IOException;
  }

  /** Where a buffer is in the temporary file. */
  private record SpilledBuffer(long offset, int length) {}

  private final RowDataSerializer serializer;
  private final long memory;
  private final Map<Integer, DataOutputSerializer> buffers = new HashMap<>();
  private final Map<Integer, List<SpilledBuffer>> pieces = new HashMap<>();
  private long buffered;
  private @Nullable FileChannel spilled;

  /** Buffers grow by doubling, so they may take twice {@code memory} bytes. */
  CellSorter(RowType type, long memory) {
    this.serializer = new RowDataSerializer(type);
    this.memory = memory;
  }

  void add(int cell, RowData row, int input, int position) throws IOException {
    DataOutputSerializer buffer =
        buffers.computeIfAbsent(cell, absent -> new DataOutputSerializer(256));
    int before = buffer.length();
    buffer.writeInt(input);
    buffer.writeInt(position);
    serializer.serialize(row, buffer);
    buffered += buffer.length() - before;
    if (buffered >= memory) {
      spill();
    }
  }

  /** Hands over a cell's rows in the order in which they were added, and forgets them. */
  void drain(int cell, Visitor visitor) throws IOException {
    for (SpilledBuffer piece :
        Objects.requireNonNullElse(pieces.remove(cell), List.<SpilledBuffer>of())) {
      ByteBuffer bytes = ByteBuffer.allocate(piece.length());
      ScratchFiles.read(Objects.requireNonNull(spilled), piece.offset(), bytes);
      visit(new DataInputDeserializer(bytes.array()), visitor);
    }
    DataOutputSerializer buffer = buffers.remove(cell);
    if (buffer != null) {
      visit(new DataInputDeserializer(buffer.wrapAsByteBuffer()), visitor);
    }
  }

  private void visit(DataInputDeserializer in, Visitor visitor) throws IOException {
    while (in.available() > 0) {
      int input = in.readInt();
      int position = in.readInt();
      visitor.visit(serializer.deserialize(in), input, position);
    }
  }

  private void spill() throws IOException {
    if (spilled == null) {
      spilled = ScratchFiles.open(ProcessConfiguration.temporaryDirectory(), "cells");
    }
    for (Map.Entry<Integer, DataOutputSerializer> cell : buffers.entrySet()) {
      SpilledBuffer piece = new SpilledBuffer(spilled.size(), cell.getValue().length());
      ScratchFiles.write(
          spilled,
          piece.offset(),
          ByteBuffer.wrap(cell.getValue().getSharedBuffer(), 0, piece.length()));
      pieces.computeIfAbsent(cell.getKey(), absent -> new ArrayList<>()).add(piece);
    }
    buffers.clear();
    buffered = 0;
  }

  @Override
  public void close() throws IOException {
    if (spilled != null) {
      spilled.close();
    }
  }
}
