package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.sink.internal.change.LogPosition;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the sequencer knows of one source table's log, so that an event has the same effect when it
 * comes late or twice.
 *
 * <p>An event's <i>position</i> is its order in the log, after two bytes of an <i>epoch</i>. A new
 * epoch starts when the log's numbers can no longer be compared with those in the table: with a new
 * snapshot over old rows, and when another server takes over.
 */
final class SourceLog {
  private static final byte[] NONE = new byte[0];

  /** A column's new name, or null if it was dropped. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared as a whole.
  private record ColumnChange(byte[] position, String from, @Nullable String to) {}

  /** In the order of their positions. */
  private final List<ColumnChange> history = new ArrayList<>();

  private int epoch;
  private byte[] newest = NONE;
  private long newestMillis;
  private long server;
  private long takeoverServer;
  private long takeoverMillis = Long.MIN_VALUE;
  private byte[] erasedBefore = NONE;
  private byte[] lastDelete = NONE;
  private @Nullable List<String> declaredKey;

  SourceLog(int epoch) {
    this.epoch = epoch;
  }

  int epoch() {
    return epoch;
  }

  @Nullable List<String> declaredKey() {
    return declaredKey;
  }

  void declareKey(List<String> key) {
    declaredKey = key;
  }

  /**
   * Notes an event, and returns its position.
   *
   * @param writtenMillis when another job last wrote the table, or -1 if this job created it
   */
  byte[] place(LogPosition event, long writtenMillis) {
    byte[] order = event.order();
    if (newest.length == 0
        && event.snapshot()
        && writtenMillis >= 0
        && (event.millis() == 0
            || event.millis() > writtenMillis
            || order == null
            || order.length == 0)) {
      epoch++;
    }
    byte[] position = positionOf(event);
    boolean isNewest = compare(position, newest) >= 0;
    if (!isNewest && isTakeover(event)) {
      epoch++;
      takeoverServer = event.server();
      takeoverMillis = event.millis();
      position = positionOf(event);
      isNewest = true;
    }
    if (isNewest) {
      newest = position;
      server = order == null || event.snapshot() ? server : event.server();
      newestMillis = Math.max(newestMillis, event.millis());
    }
    return position;
  }

  /** Returns an event's position without noting it. One without an order is the newest. */
  byte[] positionOf(LogPosition event) {
    byte[] order = event.order();
    if (order == null && newest.length > 0) {
      return newest;
    }
    boolean former = event.server() != takeoverServer && event.millis() <= takeoverMillis;
    byte[] rest = order == null ? NONE : order;
    return ByteBuffer.allocate(Short.BYTES + rest.length)
        .putShort((short) (former ? epoch - 1 : epoch))
        .put(rest)
        .array();
  }

  /** An event that is later in time, but earlier in the log, is from another server's log. */
  private boolean isTakeover(LogPosition event) {
    return !event.snapshot()
        && event.server() != 0
        && newestMillis > 0
        && event.server() != server
        && event.millis() >= newestMillis
        && event.millis() > takeoverMillis;
  }

  boolean isNewest(byte[] position) {
    return compare(position, newest) >= 0;
  }

  /** Notes a TRUNCATE or DROP TABLE. Returns false if it, or a later one, has been seen. */
  boolean erase(byte[] position) {
    if (compare(position, erasedBefore) <= 0) {
      return false;
    }
    erasedBefore = position;
    return true;
  }

  boolean isErased(byte[] position) {
    return compare(position, erasedBefore) < 0;
  }

  void noteDelete(byte[] position) {
    if (compare(position, lastDelete) > 0) {
      lastDelete = position;
    }
  }

  boolean isBeforeADelete(byte[] position) {
    return compare(position, lastDelete) < 0;
  }

  boolean hasSeen(byte[] position, String from, @Nullable String to) {
    return history.stream()
        .anyMatch(
            change ->
                Arrays.equals(change.position(), position)
                    && change.from().equals(from)
                    && Objects.equals(change.to(), to));
  }

  void noteColumnChange(byte[] position, String from, @Nullable String to) {
    history.add(history.size() - changesAfter(position), new ColumnChange(position, from, to));
  }

  /** Returns how many renames and drops came after a position. */
  int changesAfter(byte[] position) {
    int first = history.size();
    while (first > 0 && compare(history.get(first - 1).position(), position) > 0) {
      first--;
    }
    return history.size() - first;
  }

  /** Returns what a column is called after the last few changes, or null if they dropped it. */
  @Nullable String nameAfter(int changes, String column) {
    String name = column;
    for (ColumnChange change : history.subList(history.size() - changes, history.size())) {
      if (change.from().equalsIgnoreCase(name)) {
        name = change.to();
      }
    }
    return name;
  }

  private static int compare(byte[] a, byte[] b) {
    return Arrays.compareUnsigned(a, b);
  }

  void save(Wire.Out out) {
    out.count(epoch).bytes(newest).number(newestMillis).number(server).number(takeoverServer);
    out.number(takeoverMillis).bytes(erasedBefore).bytes(lastDelete).texts(declaredKey);
    out.count(history.size());
    history.forEach(change -> out.bytes(change.position()).text(change.from()).text(change.to()));
  }

  static SourceLog restore(Wire.In in) {
    SourceLog log = new SourceLog(in.count());
    log.newest = in.present();
    log.newestMillis = in.number();
    log.server = in.number();
    log.takeoverServer = in.number();
    log.takeoverMillis = in.number();
    log.erasedBefore = in.present();
    log.lastDelete = in.present();
    log.declaredKey = in.texts();
    for (int left = in.count(); left > 0; left--) {
      log.history.add(new ColumnChange(in.present(), in.name(), in.text()));
    }
    return log;
  }
}
