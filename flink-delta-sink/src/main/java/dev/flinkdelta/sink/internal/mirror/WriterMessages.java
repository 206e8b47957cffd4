package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import dev.flinkdelta.rows.internal.index.OwnedKeys;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.state.Route;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The sequencer's messages to the writers. Barriers are aligned on their way, so none is ever in a
 * checkpoint. Each starts with the number that it is shuffled by, and then its tag.
 */
final class WriterMessages {
  /** A shape, the columns that keep their values, and a row. */
  static final int UPSERT = 0;

  /** The same, after a key and a position that a delete may outrank. */
  static final int LATE_UPSERT = 1;

  /** A shape and a row. */
  static final int DELETE = 2;

  /** The same, after a key and the position to remember for it. */
  static final int ORDERED_DELETE = 3;

  /** A shape that must be committed, and perhaps an erasure that comes before it. */
  static final int SHAPE = 4;

  static final int TORN = 5;
  static final int REJECTED = 6;

  private static final byte[] NO_COLUMNS = new byte[0];

  private final Wire.Out out = new Wire.Out();
  private final Consumer<byte[]> writers;
  private final RowKey oldKey = new RowKey();
  private final RowKey newKey = new RowKey();

  WriterMessages(Consumer<byte[]> writers) {
    this.writers = writers;
  }

  /** Gives the number that a message is shuffled by. */
  record StreamKey() implements KeySelector<byte[], Integer> {
    @Override
    public Integer getKey(byte[] message) {
      return ByteBuffer.wrap(message).getInt();
    }
  }

  /**
   * A change under the columns of a table's shape.
   *
   * @param before null for an insert. Its key is NULL if the input does not tell it.
   * @param position null if the input has none
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Change(
      @Nullable RowData before,
      @Nullable RowData after,
      BitSet unchanged,
      byte @Nullable [] position) {}

  /** Refuses a change that cannot be applied to a shape, and sends nothing. */
  void check(MirroredSource source, TableShape shape, Change change) {
    deletesOldKey(source, shape, change);
  }

  void send(MirroredSource source, Change change) {
    TableShape shape = source.table.shape();
    byte[] position = change.position();
    if (deletesOldKey(source, shape, change)) {
      start(oldKey.hash, position == null ? DELETE : ORDERED_DELETE);
      if (position != null) {
        source.log.noteDelete(position);
        identify(source, oldKey, position);
      }
      writers.accept(
          shape.writeName(out).row(shape.toBinary(Objects.requireNonNull(change.before()))).take());
    }
    if (change.after() != null) {
      boolean late = shape.isKeyed() && position != null && source.log.isBeforeADelete(position);
      // One writer takes all rows of a table without a key, which makes the fewest files.
      start(
          shape.isKeyed() ? newKey.hash : source.table.name.hashCode(),
          late ? LATE_UPSERT : UPSERT);
      if (late) {
        identify(source, newKey, Objects.requireNonNull(position));
      }
      shape.writeName(out);
      out.bytes(change.unchanged().isEmpty() ? NO_COLUMNS : change.unchanged().toByteArray());
      writers.accept(out.row(shape.toBinary(change.after())).take());
    }
  }

  /** Completes a change's rows, encodes their keys, and tells whether the old key loses its row. */
  private boolean deletesOldKey(MirroredSource source, TableShape shape, Change change) {
    RowData before = change.before();
    RowData after = change.after();
    if (after != null) {
      shape.stamp(after, source.shard, change.position());
    }
    if (!shape.isKeyed()) {
      if (before != null) {
        throw new BadRowException(
            "it updates or deletes a row, but the table has no primary key. Give it one with '%s' or ALTER TABLE"
                .formatted(MirrorOptions.PRIMARY_KEY.key()));
      }
      return false;
    }
    String missing = null;
    if (before != null) {
      shape.stamp(before, source.shard, change.position());
      missing = shape.encodeKey(before, oldKey);
    }
    boolean hasOldKey = before != null && missing == null;
    missing = after == null ? missing : shape.encodeKey(after, newKey);
    if (missing != null) {
      throw new BadRowException(
          "its primary key column `%s` is NULL%s"
              .formatted(
                  missing,
                  after == null
                      ? ", or is not part of the key that the database sends with a delete"
                      : ""));
    }
    boolean deletes =
        hasOldKey
            && (after == null
                || oldKey.key.compareTo(newKey.key.array(), 0, newKey.key.length()) != 0);
    if (!change.unchanged().isEmpty() && (deletes || before == null)) {
      throw new BadRowException(
          "its key is new to the table, and the event leaves out the large value of `%s`. Set the source table's REPLICA IDENTITY to FULL"
              .formatted(shape.metadata().schema().field(change.unchanged().nextSetBit(0)).name()));
    }
    return deletes;
  }

  void shape(MirroredTable table, Route.@Nullable Erasure erasure) {
    table.shape().writeName(start(table.name.hashCode(), SHAPE));
    if (erasure != null) {
      out.text(erasure.source()).text(erasure.before()).tag(erasure.dropsTable() ? 1 : 0);
    }
    writers.accept(out.take());
  }

  void torn() {
    writers.accept(start(0, TORN).take());
  }

  void rejected(Location table, String reason, String record) {
    writers.accept(start(0, REJECTED).text(table.toString()).text(reason).text(record).take());
  }

  private Wire.Out start(long keyHash, int tag) {
    return out.clear().count(OwnedKeys.streamKey(keyHash)).tag(tag);
  }

  private void identify(MirroredSource source, RowKey key, byte[] position) {
    String bytes = new String(key.key.array(), 0, key.key.length(), StandardCharsets.ISO_8859_1);
    out.text(source.table.name + "/" + bytes).bytes(position);
  }
}
