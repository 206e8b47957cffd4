package dev.flinkdelta.source.internal.enumerator;

import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.RowSelection;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitCodec;
import dev.flinkdelta.source.internal.split.SplitKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** Writes the enumerator's state into checkpoints. */
public final class ScanStateSerializer implements SimpleVersionedSerializer<ScanState> {
  /** Version 1 has no unconfirmed splits. */
  private static final int VERSION = 2;

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(ScanState state) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    ScanPosition position = state.position();
    SplitCodec.writeText(position.tableId(), out);
    out.writeLong(position.lastVersion());
    SplitCodec.writeText(position.orderColumn(), out);
    out.writeLong(position.cursor().version());
    out.writeBoolean(position.cursor().snapshot());
    SplitKey within = position.cursor().within();
    out.writeBoolean(within != null);
    if (within != null) {
      out.writeLong(within.minEventTime());
      SplitCodec.writeText(within.path(), out);
      SplitCodec.writeText(within.rows().name(), out);
      out.writeLong(within.offset());
    }
    writeSplits(state.returned(), out);
    writeSplits(state.unconfirmed(), out);
    return out.getCopyOfBuffer();
  }

  @Override
  public ScanState deserialize(int version, byte[] bytes) throws IOException {
    SplitCodec.checkVersion(version, VERSION);
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    String tableId = SplitCodec.readText(in);
    long lastVersion = in.readLong();
    String orderColumn = SplitCodec.readText(in);
    Cursor cursor =
        new Cursor(in.readLong(), in.readBoolean(), in.readBoolean() ? readKey(in) : null);
    return new ScanState(
        new ScanPosition(tableId, cursor, lastVersion, orderColumn),
        readSplits(in),
        version < 2 ? List.of() : readSplits(in));
  }

  private static void writeSplits(List<FileSplit> splits, DataOutputSerializer out)
      throws IOException {
    out.writeInt(splits.size());
    for (FileSplit split : splits) {
      SplitCodec.write(split, out);
    }
  }

  private static List<FileSplit> readSplits(DataInputDeserializer in) throws IOException {
    List<FileSplit> splits = new ArrayList<>();
    for (int i = in.readInt(); i > 0; i--) {
      splits.add(SplitCodec.read(in));
    }
    return splits;
  }

  private static SplitKey readKey(DataInputDeserializer in) throws IOException {
    return new SplitKey(
        in.readLong(),
        SplitCodec.readText(in),
        RowSelection.Kind.valueOf(SplitCodec.readText(in)),
        in.readLong());
  }
}
