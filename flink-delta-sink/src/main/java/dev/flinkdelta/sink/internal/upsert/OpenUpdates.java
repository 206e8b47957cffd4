package dev.flinkdelta.sink.internal.upsert;

import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The latest UPDATE_BEFOREs whose keys have had no change since. They are kept so that an update
 * whose new row is rejected can be undone as a whole.
 *
 * <p>A retraction is held back until the next checkpoint, or until newer ones need its memory.
 * After a checkpoint it is still remembered, so that its row can be written again.
 */
public final class OpenUpdates {
  /** What the map takes for each entry besides its bytes. */
  private static final int OVERHEAD = 256;

  /** Applies a retraction that is held back no longer. */
  public interface Deleter {
    void delete(RowData retraction) throws IOException;
  }

  private record Open(BinaryRowData row, boolean deleted) {}

  private final KeyEncoder encoder;
  private final RowDataSerializer serializer;
  private final LongSupplier limit;
  private final Deleter deleter;
  private final WordBuffer key = new WordBuffer();
  private final Map<ByteBuffer, Open> open = new LinkedHashMap<>();
  private long bytes;

  public OpenUpdates(KeyEncoder encoder, RowType type, LongSupplier limit, Deleter deleter) {
    this.encoder = encoder;
    this.serializer = new RowDataSerializer(type);
    this.limit = limit;
    this.deleter = deleter;
  }

  /** Holds back an UPDATE_BEFORE. */
  public void begin(RowData before) throws IOException {
    end(before);
    encoder.encodeKey(before, key);
    Open update = new Open(serializer.toBinaryRow(before).copy(), false);
    open.put(ByteBuffer.wrap(key.toByteArray()), update);
    bytes += sizeOf(update);
    Iterator<Open> oldestFirst = open.values().iterator();
    while (bytes > limit.getAsLong() && open.size() > 1) {
      Open oldest = oldestFirst.next();
      oldestFirst.remove();
      bytes -= sizeOf(oldest);
      apply(oldest);
    }
  }

  /** Applies the retraction of a key, if it has one, because its next change is about to be. */
  public void end(RowData change) throws IOException {
    Open update = take(change);
    if (update != null) {
      apply(update);
    }
  }

  /** Drops the retraction of a key. Returns its row if a checkpoint has deleted that already. */
  public @Nullable RowData cancel(RowData rejected) {
    Open update = take(rejected);
    return update != null && update.deleted() ? update.row() : null;
  }

  /** Applies all retractions. */
  public void flush() throws IOException {
    for (Map.Entry<ByteBuffer, Open> entry : open.entrySet()) {
      if (!entry.getValue().deleted()) {
        apply(entry.getValue());
        entry.setValue(new Open(entry.getValue().row(), true));
      }
    }
  }

  private void apply(Open update) throws IOException {
    if (!update.deleted()) {
      deleter.delete(update.row());
    }
  }

  private @Nullable Open take(RowData change) {
    if (open.isEmpty() || !encoder.encodeKey(change, key)) {
      return null;
    }
    Open update = open.remove(ByteBuffer.wrap(key.array(), 0, key.length()));
    bytes -= update == null ? 0 : sizeOf(update);
    return update;
  }

  private static long sizeOf(Open update) {
    return OVERHEAD + 2L * update.row().getSizeInBytes();
  }
}
