package dev.flinkdelta.table.internal.system;

import dev.flinkdelta.core.internal.log.ConsumerRecord;
import dev.flinkdelta.core.internal.log.Consumers;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** One row for each consumer, with how far it is behind the table. */
public record ConsumersTable() implements SystemTable {
  private static final DataType TYPE =
      TypeSyntax.parse(
          "ROW<consumerId STRING, nextVersion BIGINT, readsSnapshot BOOLEAN, versionsBehind BIGINT,"
              + " millisBehind BIGINT, lastUpdated TIMESTAMP_LTZ(3), expiresAt TIMESTAMP_LTZ(3),"
              + " expired BOOLEAN>");

  @Override
  public DataType rowType() {
    return TYPE;
  }

  @Override
  public void scan(Snapshot snapshot, Consumer<Row> rows) {
    List<ConsumerRecord> consumers = new Consumers(snapshot.table()).all();
    // Listed second, so that no consumer is ahead of it.
    History history = snapshot.log().history();
    Instant now = Instant.now();
    for (ConsumerRecord consumer : consumers) {
      long next = consumer.next().version();
      rows.accept(
          Row.of(
              consumer.id(),
              next,
              consumer.next().snapshot(),
              Math.max(0, history.latestVersion() + 1 - next),
              millisBehind(next, history, now),
              consumer.updated(),
              consumer.expires().orElse(null),
              !consumer.isLive(snapshot, now)));
    }
  }

  /** Returns the age of the first unread version, or null if the log no longer has it. */
  private static @Nullable Long millisBehind(long next, History history, Instant now) {
    if (next < history.earliestCommit()) {
      return null;
    }
    return next > history.latestVersion()
        ? 0
        : Math.max(0, now.toEpochMilli() - history.timestampOf(next));
  }
}
