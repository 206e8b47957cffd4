package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.ChangeEvent.Declare;
import dev.flinkdelta.sink.internal.change.ChangeEvent.DropColumn;
import dev.flinkdelta.sink.internal.change.ChangeEvent.DropTable;
import dev.flinkdelta.sink.internal.change.ChangeEvent.JsonRow;
import dev.flinkdelta.sink.internal.change.ChangeEvent.Rejected;
import dev.flinkdelta.sink.internal.change.ChangeEvent.RenameColumn;
import dev.flinkdelta.sink.internal.change.ChangeEvent.RenameTable;
import dev.flinkdelta.sink.internal.change.ChangeEvent.Row;
import dev.flinkdelta.sink.internal.change.ChangeEvent.TransactionMark;
import dev.flinkdelta.sink.internal.change.ChangeEvent.Truncate;
import dev.flinkdelta.sink.internal.change.LogPosition;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.change.SourceTable;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of events on their way to the sequencer. Those of open transactions are also in its
 * state, so a tag keeps its meaning for good.
 *
 * <p>A row names its schema by a digest. Each subtask sends a schema before its first row.
 */
final class EventCodec {
  private static final int SCHEMA = 0;
  private static final int ROW = 1;
  private static final int DECLARE = 2;
  private static final int JSON_ROW = 3;
  private static final int RENAME_COLUMN = 4;
  private static final int DROP_COLUMN = 5;
  private static final int TRUNCATE = 6;
  private static final int DROP_TABLE = 7;
  private static final int RENAME_TABLE = 8;
  private static final int MARK = 9;
  private static final int REJECTED = 10;
  private static final int SKIPPED = 11;

  private EventCodec() {}

  /** Encodes the events of one subtask. */
  static final class Encoder {
    private static final int CACHED_SCHEMAS = 8192;

    private final IdentityHashMap<SourceSchema, Sent> byIdentity = new IdentityHashMap<>();
    private final Map<SourceSchema, Sent> sent = new HashMap<>();
    private final Wire.Out out = new Wire.Out();

    private record Sent(long digest, RowDataSerializer rows) {}

    void encode(ChangeEvent event, Consumer<byte[]> messages) {
      if (event instanceof Row row) {
        Sent schema = send(row.schema(), messages);
        start(ROW, event).number(schema.digest()).bytes(row.unchanged().toByteArray());
        out.row(row.before() == null ? null : schema.rows().toBinaryRow(row.before()));
        out.row(row.after() == null ? null : schema.rows().toBinaryRow(row.after()));
      } else if (event instanceof Declare declare) {
        long digest = send(declare.schema(), messages).digest();
        start(DECLARE, event).number(digest);
      } else if (event instanceof JsonRow row) {
        write(start(JSON_ROW, event), row.table());
        out.texts(row.key()).text(row.before()).text(row.after());
      } else if (event instanceof RenameColumn rename) {
        write(start(RENAME_COLUMN, event), rename.table()).text(rename.from()).text(rename.to());
      } else if (event instanceof DropColumn drop) {
        write(start(DROP_COLUMN, event), drop.table()).text(drop.column());
      } else if (event instanceof Truncate truncate) {
        write(start(TRUNCATE, event), truncate.table());
      } else if (event instanceof DropTable drop) {
        write(start(DROP_TABLE, event), drop.table());
      } else if (event instanceof RenameTable rename) {
        write(write(start(RENAME_TABLE, event), rename.table()), rename.to());
      } else if (event instanceof TransactionMark mark) {
        start(MARK, event).text(mark.id()).number(mark.events());
      } else if (event instanceof Rejected rejected) {
        start(REJECTED, event).text(rejected.reason()).text(rejected.record());
        if (rejected.table() != null) {
          write(out, rejected.table());
        }
      }
      messages.accept(out.take());
    }

    /** Encodes an event that is not mirrored, so that its transaction can count it. */
    byte[] skipped(ChangeEvent event) {
      return start(SKIPPED, event).take();
    }

    private Wire.Out start(int tag, ChangeEvent event) {
      LogPosition at = event.position();
      out.clear().tag(tag).bytes(at.order());
      if (at.order() != null) {
        out.tag(at.snapshot() ? 1 : 0).number(at.server()).number(at.millis());
      }
      out.text(at.transaction());
      return at.transaction() == null ? out : out.number(at.ordinal());
    }

    private Sent send(SourceSchema schema, Consumer<byte[]> messages) {
      Sent known = byIdentity.get(schema);
      if (known != null) {
        return known;
      } else if (byIdentity.size() > CACHED_SCHEMAS) {
        byIdentity.clear();
      }
      known = sent.get(schema);
      if (known == null) {
        write(out.clear().tag(SCHEMA), schema.table()).text(SchemaJson.write(schema.columns()));
        out.texts(schema.key()).texts(schema.partitionBy()).text(schema.comment());
        byte[] definition = out.text(Json.write(Json.object(schema.properties()))).take();
        messages.accept(definition);
        known =
            new Sent(
                Wire.digest(definition),
                new RowDataSerializer(ColumnTypes.rowType(schema.columns())));
        sent.put(schema, known);
      }
      byIdentity.put(schema, known);
      return known;
    }

    private static Wire.Out write(Wire.Out out, SourceTable table) {
      return out.text(table.database()).text(table.schema()).text(table.name());
    }
  }

  /**
   * A decoded message.
   *
   * @param event null if it is not mirrored
   * @param definition the message that defined the event's schema, if it has one
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Decoded(@Nullable ChangeEvent event, LogPosition position, byte @Nullable [] definition) {}

  /** Decodes the events of all subtasks. */
  static final class Decoder {
    private final Map<Long, Defined> schemas = new HashMap<>();

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Defined(SourceSchema schema, byte[] message) {}

    Decoded decode(byte[] message) {
      Wire.In in = new Wire.In(message);
      int tag = in.tag();
      if (tag == SCHEMA) {
        schemas.computeIfAbsent(Wire.digest(message), digest -> new Defined(schema(in), message));
        return new Decoded(null, LogPosition.NONE, null);
      }
      LogPosition at = position(in);
      if (tag != ROW && tag != DECLARE) {
        return new Decoded(event(tag, in, at), at, null);
      }
      Defined defined = Objects.requireNonNull(schemas.get(in.number()), "schema");
      SourceSchema schema = defined.schema();
      if (tag == DECLARE) {
        return new Decoded(new Declare(schema, at), at, defined.message());
      }
      BitSet unchanged = BitSet.valueOf(in.present());
      int arity = schema.columns().size();
      return new Decoded(
          new Row(schema, in.row(arity), in.row(arity), unchanged, at), at, defined.message());
    }

    private static @Nullable ChangeEvent event(int tag, Wire.In in, LogPosition at) {
      return switch (tag) {
        case JSON_ROW -> new JsonRow(table(in), in.texts(), in.text(), in.text(), at);
        case RENAME_COLUMN -> new RenameColumn(table(in), in.name(), in.name(), at);
        case DROP_COLUMN -> new DropColumn(table(in), in.name(), at);
        case TRUNCATE -> new Truncate(table(in), at);
        case DROP_TABLE -> new DropTable(table(in), at);
        case RENAME_TABLE -> new RenameTable(table(in), table(in), at);
        case MARK -> new TransactionMark(in.name(), in.number());
        case REJECTED -> {
          String reason = in.name();
          String record = in.name();
          yield new Rejected(in.hasMore() ? table(in) : null, reason, record, at);
        }
        case SKIPPED -> null;
        default -> throw new IllegalArgumentException("Unknown event " + tag);
      };
    }

    private static LogPosition position(Wire.In in) {
      byte[] order = in.bytes();
      boolean snapshot = order != null && in.tag() == 1;
      long server = order == null ? 0 : in.number();
      long millis = order == null ? 0 : in.number();
      String transaction = in.text();
      return new LogPosition(
          order, snapshot, server, millis, transaction, transaction == null ? 0 : in.number());
    }

    private static SourceSchema schema(Wire.In in) {
      return new SourceSchema(
          table(in),
          SchemaJson.parse(in.name()),
          in.texts(),
          Objects.requireNonNull(in.texts()),
          in.text(),
          Json.map(Json.parse(in.name())));
    }

    private static SourceTable table(Wire.In in) {
      return new SourceTable(in.text(), in.text(), in.name());
    }
  }
}
