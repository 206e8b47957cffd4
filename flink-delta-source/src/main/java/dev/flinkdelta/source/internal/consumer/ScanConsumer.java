package dev.flinkdelta.source.internal.consumer;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.ConsumerPosition;
import dev.flinkdelta.core.internal.log.ConsumerRecord;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.rows.internal.options.ConsumerOptions;
import dev.flinkdelta.source.internal.plan.ScanRanges;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.ScanPosition;
import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The consumer that one scan reads as.
 *
 * @param owner tells this scan from others that use the same id, and sorts older ones first
 */
public record ScanConsumer(ScanSpec spec, String id, String owner) implements Serializable {

  /** Returns the scan's consumer. A batch read has none, as it gives the table's rows. */
  public static Optional<ScanConsumer> of(ScanSpec spec) {
    return spec.options()
        .config()
        .getOptional(ConsumerOptions.CONSUMER_ID)
        .filter(id -> spec.options().continuous())
        .map(id -> checked(spec, id));
  }

  private static ScanConsumer checked(ScanSpec spec, String id) {
    new Consumers(spec.table()).checkId(id);
    String owner =
        String.format(Locale.ROOT, "%013d-%s", System.currentTimeMillis(), UUID.randomUUID());
    return new ScanConsumer(spec, id, owner);
  }

  /** Returns where a job without state begins. The record comes before any starting option. */
  public ScanPosition start() {
    return store()
        .pendingReset(id)
        .or(() -> store().find(id))
        .map(this::resume)
        .orElseGet(() -> ScanRanges.start(spec));
  }

  /** Returns when the job was planned, which a failover does not change. */
  Instant planned() {
    return Instant.ofEpochMilli(Long.parseLong(owner.substring(0, owner.indexOf('-'))));
  }

  Consumers store() {
    return new Consumers(spec.table());
  }

  @Nullable Duration expiration() {
    return spec.options().config().get(ConsumerOptions.CONSUMER_EXPIRATION_TIME);
  }

  private ScanPosition resume(ConsumerRecord record) {
    ConsumerPosition next = record.next();
    if (!record.tableId().equals(spec.metadata().id())) {
      throw cannotResume("it read another table, which was replaced by this one");
    }
    if (spec.table().log().snapshotIfKept(next.baseVersion()).isEmpty()) {
      checkCommitsAreKept(record);
    }
    return ScanRanges.resume(spec, new Cursor(next.version(), next.snapshot(), null));
  }

  private void checkCommitsAreKept(ConsumerRecord record) {
    ConsumerPosition next = record.next();
    History history = spec.table().log().history();
    if (next.version() < (next.snapshot() ? history.earliestVersion() : history.earliestCommit())
        || next.baseVersion() > history.latestVersion()) {
      throw cannotResume(
          "it has yet to read "
              + next
              + ", but the log has "
              + history.describeCommits()
              + record
                  .expires()
                  .filter(Instant.now()::isAfter)
                  .map(time -> ". It expired at " + time)
                  .orElse(""));
    }
  }

  private DeltaException cannotResume(String cause) {
    return new DeltaException(
        "Cannot resume the consumer '%s' of %s: %s. Move it with sys.reset_consumer, or remove it with sys.drop_consumer to start afresh."
            .formatted(id, spec.table(), cause));
  }

  @Override
  public String toString() {
    return "the consumer '" + id + "' of " + spec.table();
  }
}
