package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.rows.internal.index.WordBuffer;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.change.ChangeEvent.TransactionMark;
import dev.flinkdelta.sink.internal.change.LogPosition;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;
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
  private final Map<String, OpenTransaction> open = new LinkedHashMap<>();

  /** Those of them whose place among the commits is known, in that order. */
  private final Deque<OpenTransaction> marked = new ArrayDeque<>();

  /** The digests of ids, by which a repeated event or mark is not taken for a new transaction. */
  private final Set<Long> finished = new LinkedHashSet<>();

  private boolean inputHasMarks;
  private long heldBytes;

  /** When a row of a snapshot last came, or a transaction became whole, and that one's time. */
  private long progressNanos = System.nanoTime();

  private long finishedMillis;
  private long watermark = Long.MIN_VALUE;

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
    OpenTransaction transaction =
        position.transaction() == null ? null : find(position.transaction());
    if (transaction == null) {
      progressNanos = position.snapshot() ? System.nanoTime() : progressNanos;
      return false;
    }
    transaction.count(position);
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
    OpenTransaction transaction = find(mark.id());
    if (transaction != null) {
      transaction.expected = Math.max(transaction.expected, mark.events());
      if (!transaction.marked) {
        transaction.marked = true;
        marked.add(transaction);
      }
      releaseWhole();
    }
    if ((long) marked.size() * OpenTransaction.BYTES > maxBytes) {
      forgetOldest();
    }
  }

  /**
   * Gives up on the transactions that have waited too long for an event or a mark. No time counts
   * while the input is still working through what precedes them.
   */
  void expire() {
    long deadline = System.nanoTime() - timeout.toNanos();
    List<OpenTransaction> expired =
        open.values().stream()
            .filter(each -> inputHasMarks && !each.isWhole() && each.activeNanos - deadline < 0)
            .filter(
                each ->
                    progressNanos - deadline < 0 || (!each.marked && each.millis < finishedMillis))
            .toList();
    if (!expired.isEmpty()) {
      overflow(
          "%d transactions, such as %s, have lacked an event or a mark for longer than '%s'. Check that the job reads all of the connector's topics"
              .formatted(
                  expired.size(), expired.get(0).id, MirrorOptions.TRANSACTION_TIMEOUT.key()));
      marked.removeAll(new HashSet<>(expired));
      expired.forEach(this::finish);
      releaseWhole();
    }
  }

  /** Forgets the older half of the transactions, when their marks are far ahead of their rows. */
  private void forgetOldest() {
    overflow(
        "the marks of %d transactions wait for their events, which takes more than '%s'"
            .formatted(marked.size(), MirrorOptions.TRANSACTION_MAX_SIZE.key()));
    for (int left = marked.size() / 2; left > 0; left--) {
      finish(marked.remove());
    }
    // No cut is recorded until the rows have caught up with the rest.
    marked.forEach(transaction -> transaction.passing = true);
    letAllThrough();
  }

  /** Tells whether an event would overtake others that are held. */
  boolean isPassing(LogPosition position) {
    OpenTransaction transaction = heldBytes == 0 ? null : open.get(position.transaction());
    return transaction != null && transaction.passing;
  }

  void letAllThrough() {
    for (OpenTransaction transaction : inOrder()) {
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

  private @Nullable OpenTransaction find(String id) {
    OpenTransaction transaction = open.get(id);
    if (transaction != null) {
      transaction.activeNanos = System.nanoTime();
    } else if (!finished.contains(digest(id))) {
      transaction = new OpenTransaction(id, watermark);
      open.put(id, transaction);
    }
    return transaction;
  }

  private void releaseWhole() {
    while (!marked.isEmpty() && marked.peek().isWhole()) {
      progressNanos = System.nanoTime();
      finishedMillis = Math.max(finishedMillis, marked.element().millis);
      finish(marked.remove());
    }
  }

  private void finish(OpenTransaction transaction) {
    open.remove(transaction.id);
    finished.add(digest(transaction.id));
    trim(finished);
    pass(transaction);
  }

  private void pass(OpenTransaction transaction) {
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

  private List<OpenTransaction> inOrder() {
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
    for (OpenTransaction transaction : inOrder()) {
      transaction.save(out);
    }
  }

  void restore(Wire.In in) throws IOException {
    inputHasMarks = in.tag() == 1;
    for (int left = in.count(); left > 0; left--) {
      finished.add(in.number());
    }
    for (int left = in.count(); left > 0; left--) {
      OpenTransaction transaction = OpenTransaction.restore(in);
      transaction.held.forEach(message -> heldBytes += message.length + OVERHEAD);
      open.put(transaction.id, transaction);
      if (transaction.marked) {
        marked.add(transaction);
      }
    }
  }
}
