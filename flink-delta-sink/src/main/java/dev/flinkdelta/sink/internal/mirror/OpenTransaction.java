package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.sink.internal.change.ChangeEvent.TransactionMark;
import dev.flinkdelta.sink.internal.change.LogPosition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** A transaction of which the {@link TransactionGate} has seen a part. */
final class OpenTransaction {
  /** About what one takes in the heap, without its events. */
  static final int BYTES = 256;

  final String id;

  /** The input's watermark before its first event. */
  final long watermark;

  final RoaringBitmap ordinals = new RoaringBitmap();
  final List<byte[]> held = new ArrayList<>();
  long expected = TransactionMark.OPEN;
  long activeNanos = System.nanoTime();

  /** The latest time that its events have in the database. */
  long millis;

  boolean marked;

  /** Whether its events are no longer held. */
  boolean passing;

  OpenTransaction(String id, long watermark) {
    this.id = id;
    this.watermark = watermark;
  }

  void count(LogPosition event) {
    // Without numbers, events can only be counted.
    int ordinal = (int) event.ordinal();
    ordinals.add(ordinal > 0 ? ordinal : ordinals.getCardinality() + 1);
    millis = Math.max(millis, event.millis());
  }

  boolean isWhole() {
    return expected != TransactionMark.OPEN && ordinals.getLongCardinality() >= expected;
  }

  void save(Wire.Out out) {
    out.text(id).number(expected).tag(marked ? 1 : 0).tag(passing ? 1 : 0);
    ordinals.runOptimize();
    ByteBuffer seen = ByteBuffer.allocate(ordinals.serializedSizeInBytes());
    ordinals.serialize(seen);
    out.bytes(seen.array()).count(held.size());
    held.forEach(out::bytes);
  }

  static OpenTransaction restore(Wire.In in) throws IOException {
    OpenTransaction transaction = new OpenTransaction(in.name(), Long.MIN_VALUE);
    transaction.expected = in.number();
    transaction.marked = in.tag() == 1;
    transaction.passing = in.tag() == 1;
    transaction.ordinals.deserialize(ByteBuffer.wrap(in.present()));
    for (int events = in.count(); events > 0; events--) {
      transaction.held.add(in.present());
    }
    return transaction;
  }
}
