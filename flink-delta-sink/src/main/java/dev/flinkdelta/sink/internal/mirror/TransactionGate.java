package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.change.ChangeEvent.TransactionMark;
import dev.flinkdelta.sink.internal.change.LogPosition;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Holds the events of each transaction until all have come, so that no barrier falls among them.
 *
 * <p>Transactions leave in the order of their marks, which is that of their commits. A later one
 * must not overtake: its rows already show what the earlier one did to them.
 *
 * <p>When too much is held, everything is let through, and the gate is <i>torn</i> until those
 * transactions are whole. No cut is recorded meanwhile. Before the first mark nothing is held,
 * because some inputs name transactions and never mark them.
 */
final class TransactionGate {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionGate.class);

  /** How many transactions are remembered that are finished, or that came before any mark. */
  private static final int REMEMBERED = 20_000;

  /** What a held event takes besides its bytes. */
  private static final int OVERHEAD = 24;

  private final Object sink;
  private final long maxBytes;
  private final Duration timeout;
  private final boolean failsOnOverflow;
  private final Consumer<byte[]> release;

  /** In the order of their first events. */
  private final Map<String, Open> open = new LinkedHashMap<>();

  /** Those of them whose place among the commits is known, in that order. */
  private final Deque<Open> marked = new ArrayDeque<>();

  /** The digests of ids, by which a repeated event or mark is not taken for a new transaction. */
  private final Set<Long> finished = new LinkedHashSet<>();

  private boolean inputHasMarks;
  private long heldBytes;
  private long watermark = Long.MIN_VALUE;

  private static final class Open {
    final String id;
    final long watermark;
    final RoaringBitmap ordinals = new RoaringBitmap();
    final List<byte[]> held = new ArrayList<>();
    long expected = TransactionMark.OPEN;
    long activeNanos = System.nanoTime();
    boolean marked;
    boolean passing;

    Open(String id, long watermark) {
      this.id = id;
      this.watermark = watermark;
    }

    boolean isWhole() {
      return expected != TransactionMark.OPEN && ordinals.getLongCardinality() >= expected;
    }
  }

  TransactionGate(Object sink, ReadableConfig options, Consumer<byte[]> release) {
    this.sink = sink;
    this.maxBytes = options.get(MirrorOptions.TRANSACTION_MAX_SIZE).getBytes();
    this.timeout = options.get(MirrorOptions.TRANSACTION_TIMEOUT);
    this.failsOnOverflow =
        options.get(MirrorOptions.TRANSACTION_ON_OVERFLOW) == MirrorOptions.Overflow.FAIL;
    this.release = release;
  }

  /** Takes an event, and releases it now or later. Returns false if the caller is to apply it. */
  boolean holds(LogPosition position, byte[] message) {
    Open transaction = position.transaction() == null ? null : find(position.transaction());
    if (transaction == null) {
      return false;
    }
    // Without numbers, events can only be counted.
    int ordinal = (int) position.ordinal();
    transaction.ordinals.add(ordinal > 0 ? ordinal : transaction.ordinals.getCardinality() + 1);
    if (!inputHasMarks) {
      transaction.passing = true;
      trim(open.keySet());
      return false;
    } else if (transaction.passing) {
      release.accept(message);
    } else {
      transaction.held.add(message);
      heldBytes += message.length + OVERHEAD;
    }
    releaseWhole();
    if (heldBytes > maxBytes) {
      overflow(
          "the changes that wait for the ends of transactions, such as %s, take more than '%s'"
              .formatted(transaction.id, MirrorOptions.TRANSACTION_MAX_SIZE.key()));
      letAllThrough();
    }
    return true;
  }

  void mark(TransactionMark mark) {
    inputHasMarks = true;
    Open transaction = find(mark.id());
    if (transaction != null) {
      transaction.expected = Math.max(transaction.expected, mark.events());
      if (!transaction.marked) {
        transaction.marked = true;
        marked.add(transaction);
      }
      releaseWhole();
    }
  }

  /** Gives up on the transactions that have waited too long for an event or a mark. */
  void expire() {
    long now = System.nanoTime();
    for (Open transaction : inputHasMarks ? List.copyOf(open.values()) : List.<Open>of()) {
      if (!transaction.isWhole() && now - transaction.activeNanos > timeout.toNanos()) {
        overflow(
            "transaction %s has had %d of %s events for longer than '%s'. Check that the job reads all of the connector's topics"
                .formatted(
                    transaction.id,
                    transaction.ordinals.getLongCardinality(),
                    transaction.expected < 0 ? "its" : transaction.expected,
                    MirrorOptions.TRANSACTION_TIMEOUT.key()));
        marked.remove(transaction);
        finish(transaction);
      }
    }
    releaseWhole();
  }

  void letAllThrough() {
    for (Open transaction : inOrder()) {
      transaction.passing |= !transaction.held.isEmpty();
      pass(transaction);
    }
  }

  /** Tells whether a part of some transaction has been released. */
  boolean isTorn() {
    return inputHasMarks && open.values().stream().anyMatch(transaction -> transaction.passing);
  }

  /** Takes the input's watermark, and returns one that no held event is behind. */
  long watermark(long input) {
    watermark = input;
    return heldBytes == 0 ? input : open.values().iterator().next().watermark;
  }

  long heldBytes() {
    return heldBytes;
  }

  Stream<byte[]> held() {
    return open.values().stream().flatMap(transaction -> transaction.held.stream());
  }

  private @Nullable Open find(String id) {
    Open transaction = open.get(id);
    if (transaction != null) {
      transaction.activeNanos = System.nanoTime();
    } else if (!finished.contains(digest(id))) {
      transaction = new Open(id, watermark);
      open.put(id, transaction);
    }
    return transaction;
  }

  private void releaseWhole() {
    while (!marked.isEmpty() && marked.peek().isWhole()) {
      finish(marked.remove());
    }
  }

  private void finish(Open transaction) {
    open.remove(transaction.id);
    finished.add(digest(transaction.id));
    trim(finished);
    pass(transaction);
  }

  private void pass(Open transaction) {
    for (byte[] message : transaction.held) {
      heldBytes -= message.length + OVERHEAD;
      release.accept(message);
    }
    transaction.held.clear();
  }

  private void overflow(String cause) {
    if (failsOnOverflow) {
      throw new DeltaException(
          "Cannot keep transactions whole in %s: %s. Raise that limit, or set '%s' = 'let-through'."
              .formatted(sink, cause, MirrorOptions.TRANSACTION_ON_OVERFLOW.key()));
    }
    LOG.warn("Letting changes through to {}, because {}.", sink, cause);
  }

  private List<Open> inOrder() {
    return Stream.concat(marked.stream(), open.values().stream().filter(each -> !each.marked))
        .toList();
  }

  private static void trim(Set<?> oldestFirst) {
    if (oldestFirst.size() > REMEMBERED) {
      oldestFirst.remove(oldestFirst.iterator().next());
    }
  }

  private static long digest(String id) {
    WordBuffer text = new WordBuffer();
    byte[] bytes = id.getBytes(StandardCharsets.UTF_8);
    text.set(bytes, 0, bytes.length);
    return text.hash();
  }

  void save(Wire.Out out) {
    out.tag(inputHasMarks ? 1 : 0).count(finished.size());
    finished.forEach(out::number);
    out.count(open.size());
    for (Open transaction : inOrder()) {
      out.text(transaction.id).number(transaction.expected);
      out.tag(transaction.marked ? 1 : 0).tag(transaction.passing ? 1 : 0);
      transaction.ordinals.runOptimize();
      ByteBuffer ordinals = ByteBuffer.allocate(transaction.ordinals.serializedSizeInBytes());
      transaction.ordinals.serialize(ordinals);
      out.bytes(ordinals.array()).count(transaction.held.size());
      transaction.held.forEach(out::bytes);
    }
  }

  void restore(Wire.In in) throws IOException {
    inputHasMarks = in.tag() == 1;
    for (int left = in.count(); left > 0; left--) {
      finished.add(in.number());
    }
    for (int left = in.count(); left > 0; left--) {
      Open transaction = new Open(in.name(), Long.MIN_VALUE);
      transaction.expected = in.number();
      transaction.marked = in.tag() == 1;
      transaction.passing = in.tag() == 1;
      transaction.ordinals.deserialize(ByteBuffer.wrap(in.present()));
      for (int events = in.count(); events > 0; events--) {
        byte[] message = in.present();
        transaction.held.add(message);
        heldBytes += message.length + OVERHEAD;
      }
      open.put(transaction.id, transaction);
      if (transaction.marked) {
        marked.add(transaction);
      }
    }
  }
}
