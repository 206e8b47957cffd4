package dev.flinkdelta.sink.internal.state;

import static dev.flinkdelta.sink.internal.state.StateSerializers.readList;
import static dev.flinkdelta.sink.internal.state.StateSerializers.readText;
import static dev.flinkdelta.sink.internal.state.StateSerializers.writeList;
import static dev.flinkdelta.sink.internal.state.StateSerializers.writeText;

import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The part of {@link StateSerializers} that only sinks for many tables need. */
final class RouteBytes {
  private static final int NONE = 0;
  private static final int TABLE = 1;
  private static final int ERASURE = 2;
  private static final int CUT = 3;
  private static final int TORN = 4;

  private RouteBytes() {}

  static void write(DataOutput out, @Nullable Route route) throws IOException {
    if (route instanceof Route.Table table) {
      Route.Erasure erasure = table.erasure();
      out.writeByte(erasure == null ? TABLE : ERASURE);
      writeName(out, table.name());
      if (erasure != null) {
        writeOptional(out, erasure.source());
        writeOptional(out, erasure.before());
        out.writeBoolean(erasure.dropsTable());
      }
    } else if (route instanceof Route.Cut cut) {
      out.writeByte(CUT);
      writeName(out, cut.name());
      writeList(out, cut.changed(), RouteBytes::writeTable);
    } else {
      out.writeByte(route == null ? NONE : TORN);
    }
  }

  static @Nullable Route read(DataInput in) throws IOException {
    int kind = in.readByte();
    return switch (kind) {
      case NONE -> null;
      case TABLE -> new Route.Table(readName(in), null);
      case ERASURE ->
          new Route.Table(
              readName(in),
              new Route.Erasure(readOptional(in), readOptional(in), in.readBoolean()));
      case CUT -> new Route.Cut(readName(in), readList(in, RouteBytes::readTable));
      case TORN -> new Route.Torn();
      default -> throw new IOException("The Delta sink's state has the unknown route " + kind);
    };
  }

  static void writeTable(DataOutput out, SinkTable table) throws IOException {
    writeText(out, table.location().toString());
    writeName(out, table.name());
    out.writeBoolean(table.awaitsCut());
    out.writeBoolean(table.dropped());
  }

  static SinkTable readTable(DataInput in) throws IOException {
    return new SinkTable(
        Location.parse(readText(in)), readName(in), in.readBoolean(), in.readBoolean());
  }

  private static void writeName(DataOutput out, ObjectName name) throws IOException {
    writeText(out, name.database());
    writeText(out, name.name());
  }

  private static ObjectName readName(DataInput in) throws IOException {
    return new ObjectName(readText(in), readText(in));
  }

  private static void writeOptional(DataOutput out, @Nullable String text) throws IOException {
    out.writeBoolean(text != null);
    if (text != null) {
      writeText(out, text);
    }
  }

  private static @Nullable String readOptional(DataInput in) throws IOException {
    return in.readBoolean() ? readText(in) : null;
  }
}
