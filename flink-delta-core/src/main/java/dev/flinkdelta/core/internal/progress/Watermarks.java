package dev.flinkdelta.core.internal.progress;

import static dev.flinkdelta.core.internal.progress.WriterWatermark.ENDED;
import static dev.flinkdelta.core.internal.progress.WriterWatermark.LEASE_PREFIX;
import static dev.flinkdelta.core.internal.progress.WriterWatermark.NONE;
import static dev.flinkdelta.core.internal.progress.WriterWatermark.WATERMARK_PREFIX;

import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The watermarks of a table's writers at one version.
 *
 * <p>The table's watermark is the least of the writers that are alive. That is judged at the time
 * of the newest record, and never by the reader's clock. So a version always has the same
 * watermark, and the mere passing of time never makes a table complete.
 */
public record Watermarks(List<WriterWatermark> writers) {
  /** The tag in which a commit shows the table's watermark to the history. */
  public static final String TAG = "flink.watermark";

  /** Reads the watermarks of a version, or of a table that is yet to be created. */
  public static Watermarks of(@Nullable Snapshot snapshot) {
    List<WriterWatermark> writers = new ArrayList<>();
    if (snapshot == null) {
      return new Watermarks(writers);
    }
    for (SetTransaction txn : snapshot.transactions()) {
      if (txn.appId().startsWith(WATERMARK_PREFIX) && txn.version() != NONE) {
        String writer = txn.appId().substring(WATERMARK_PREFIX.length());
        Optional<SetTransaction> lease = snapshot.transaction(LEASE_PREFIX + writer);
        writers.add(
            new WriterWatermark(
                writer,
                txn.version(),
                Objects.requireNonNullElse(txn.lastUpdated(), 0L),
                lease.map(SetTransaction::version).orElse(ENDED),
                lease.map(SetTransaction::lastUpdated).orElse(0L)));
      }
    }
    return new Watermarks(writers);
  }

  /** Returns the table's watermark after a commit, if that commit recorded its writer's. */
  public static @Nullable Instant shownBy(CommitInfo commit) {
    String text = commit.tags().getOrDefault(TAG, "");
    return text.matches("-?\\d{1,18}") ? Instant.ofEpochMilli(Long.parseLong(text)) : null;
  }

  /** Tells a watermark's {@code txn} entries from those of streams. */
  public static boolean isEntry(SetTransaction txn) {
    return txn.appId().startsWith(WATERMARK_PREFIX) || txn.appId().startsWith(LEASE_PREFIX);
  }

  /** Returns the table's watermark, or {@link WriterWatermark#NONE}. */
  public long ofTable() {
    return alive().stream()
        .min(Comparator.comparingLong(WriterWatermark::watermark))
        .or(this::newest)
        .map(WriterWatermark::watermark)
        .orElse(NONE);
  }

  /** Returns the event time up to which the table is complete, if it has a watermark. */
  public @Nullable Instant completeUntil() {
    return writers.isEmpty() ? null : Instant.ofEpochMilli(ofTable());
  }

  /** Returns the writers that count for the table's watermark. */
  public List<WriterWatermark> alive() {
    long time = lastRecordedAt();
    return writers.stream().filter(writer -> writer.isAliveAt(time)).toList();
  }

  public long lastRecordedAt() {
    return newest().map(WriterWatermark::recordedAt).orElse(0L);
  }

  public Optional<WriterWatermark> find(String writer) {
    return writers.stream().filter(known -> known.writer().equals(writer)).findFirst();
  }

  /** Returns the watermarks once these records are committed. */
  public Watermarks with(List<WriterWatermark> records) {
    List<WriterWatermark> next = new ArrayList<>(writers);
    records.forEach(newer -> next.removeIf(old -> old.writer().equals(newer.writer())));
    next.addAll(records);
    return new Watermarks(next);
  }

  /**
   * Returns the actions that take every watermark back, for a commit after which rows will be
   * written again.
   */
  public List<SetTransaction> withdrawn(long now) {
    return writers.stream()
        .flatMap(old -> new WriterWatermark(old.writer(), NONE, now, ENDED).actions().stream())
        .toList();
  }

  private Optional<WriterWatermark> newest() {
    return writers.stream().max(Comparator.comparingLong(WriterWatermark::recordedAt));
  }
}
