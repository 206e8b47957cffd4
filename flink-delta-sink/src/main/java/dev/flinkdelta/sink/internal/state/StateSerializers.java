package dev.flinkdelta.sink.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** The bytes of the sink's state. Actions are kept as the log spells them. */
public final class StateSerializers {
  /** Version 1 has no progress in a committable, and version 2 no routes or names. */
  private static final int VERSION = 3;

  private StateSerializers() {}

  public static SimpleVersionedSerializer<WriteResult> results() {
    return new Serializer<>(StateSerializers::writeResult, StateSerializers::readResult);
  }

  public static SimpleVersionedSerializer<Committable> committables() {
    return new Serializer<>(
        (out, committable) -> {
          writePosition(out, committable.after());
          out.writeLong(committable.version());
          writeText(out, committable.commitId());
          out.writeLong(committable.createdAt());
          out.writeBoolean(committable.streaming());
          writeList(out, committable.results(), StateSerializers::writeResult);
          out.writeLong(committable.progress().watermark());
          out.writeBoolean(committable.progress().idle());
          out.writeBoolean(committable.progress().ended());
        },
        (in, version) ->
            new Committable(
                readPosition(in),
                in.readLong(),
                readText(in),
                in.readLong(),
                in.readBoolean(),
                readList(in, from -> readResult(from, version)),
                version < 2
                    ? Progress.NONE
                    : new Progress(in.readLong(), in.readBoolean(), in.readBoolean())));
  }

  public static SimpleVersionedSerializer<GatherState> gatherStates() {
    return new Serializer<>(
        (out, state) -> {
          writeText(out, state.appId());
          writeList(out, state.positions(), StateSerializers::writePosition);
          writeList(out, state.held(), StateSerializers::writeResult);
          out.writeBoolean(state.overwritten());
          writeList(out, state.named(), RouteBytes::writeTable);
        },
        (in, version) ->
            new GatherState(
                readText(in),
                readList(in, StateSerializers::readPosition),
                readList(in, from -> readResult(from, version)),
                in.readBoolean(),
                version < 3 ? List.of() : readList(in, RouteBytes::readTable)));
  }

  private static void writeResult(DataOutput out, WriteResult result) throws IOException {
    writeText(out, result.table().toString());
    out.writeLong(result.basis().version());
    writeText(out, ActionJson.write(result.basis().metadata()));
    writeText(out, result.basis().change().name());
    writeMode(out, result.basis().mode());
    writeList(out, result.files(), (to, file) -> writeText(to, ActionJson.write(file)));
    writeList(out, result.upserts(), StateSerializers::writeBytes);
    RouteBytes.write(out, result.route());
  }

  private static WriteResult readResult(DataInput in, int version) throws IOException {
    return new WriteResult(
        Location.parse(readText(in)),
        new WriteBasis(
            in.readLong(),
            ActionJson.parse(readText(in), Metadata.class),
            WriteBasis.SchemaChange.valueOf(readText(in)),
            readMode(in)),
        readList(in, from -> ActionJson.parse(readText(from), FileAction.class)),
        readList(in, StateSerializers::readBytes),
        version < 3 ? null : RouteBytes.read(in));
  }

  private static void writeMode(DataOutput out, WriteMode mode) throws IOException {
    writeText(out, mode.kind().name());
    out.writeInt(mode.partition().size());
    for (Map.Entry<String, String> value : new TreeMap<>(mode.partition()).entrySet()) {
      writeText(out, value.getKey());
      writeText(out, value.getValue());
    }
    String condition = mode.condition();
    out.writeBoolean(condition != null);
    if (condition != null) {
      writeText(out, condition);
    }
  }

  private static WriteMode readMode(DataInput in) throws IOException {
    WriteMode.Kind kind = WriteMode.Kind.valueOf(readText(in));
    Map<String, String> partition = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      partition.put(readText(in), readText(in));
    }
    return new WriteMode(kind, partition, in.readBoolean() ? readText(in) : null);
  }

  private static void writePosition(DataOutput out, StreamPosition position) throws IOException {
    writeText(out, position.table().toString());
    writeText(out, position.tableId());
    writeText(out, position.appId());
    out.writeLong(position.version());
    out.writeLong(position.logVersion());
  }

  private static StreamPosition readPosition(DataInput in) throws IOException {
    return new StreamPosition(
        Location.parse(readText(in)), readText(in), readText(in), in.readLong(), in.readLong());
  }

  static <T> void writeList(DataOutput out, Collection<T> items, Writer<T> writer)
      throws IOException {
    out.writeInt(items.size());
    for (T item : items) {
      writer.write(out, item);
    }
  }

  static <T> List<T> readList(DataInput in, Reader<T> reader) throws IOException {
    List<T> items = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      items.add(reader.read(in));
    }
    return items;
  }

  // Not writeUTF, which ends at 64 KB; a wide schema is longer.
  static void writeText(DataOutput out, String text) throws IOException {
    writeBytes(out, text.getBytes(UTF_8));
  }

  static String readText(DataInput in) throws IOException {
    return new String(readBytes(in), UTF_8);
  }

  private static void writeBytes(DataOutput out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  interface Writer<T> {
    void write(DataOutput out, T value) throws IOException;
  }

  interface Reader<T> {
    T read(DataInput in) throws IOException;
  }

  private interface VersionedReader<T> {
    T read(DataInput in, int version) throws IOException;
  }

  private record Serializer<T>(Writer<T> writer, VersionedReader<T> reader)
      implements SimpleVersionedSerializer<T> {
    @Override
    public int getVersion() {
      return VERSION;
    }

    @Override
    public byte[] serialize(T value) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(1024);
      writer.write(out, value);
      return out.getCopyOfBuffer();
    }

    @Override
    public T deserialize(int version, byte[] bytes) throws IOException {
      if (version < 1 || version > VERSION) {
        throw new IOException(
            "The Delta sink's state has format version "
                + version
                + ", which a later flink-delta wrote. Restore it with that release.");
      }
      return reader.read(new DataInputDeserializer(bytes), version);
    }
  }
}
