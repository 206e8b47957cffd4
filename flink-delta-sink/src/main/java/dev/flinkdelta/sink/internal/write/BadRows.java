package dev.flinkdelta.sink.internal.write;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.sink.internal.state.WriteResult;
import dev.flinkdelta.sink.internal.upsert.Rejections;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Where one subtask's bad rows go: to the table of dead letters, or else they fail the job. */
public final class BadRows implements AutoCloseable {
  private final Counter count;
  private @Nullable AppendWriter deadLetters;

  BadRows(Counter count) {
    this.count = count;
  }

  /** Opens the table of dead letters, if the sink has one. */
  void open(WriterContext context) {
    deadLetters =
        DeadLetters.table(context.spec()).map(dead -> DeadLetters.open(context, dead)).orElse(null);
  }

  /** Takes a record that was not written. It is spelled only for a dead letter. */
  public void reject(Location table, String reason, Supplier<String> record) {
    count.inc();
    if (deadLetters == null) {
      throw new DeltaException(
          "Cannot write a row to %s: %s. Correct or filter out such rows, or set 'sink.dead-letter-path' to keep them in a table of their own."
              .formatted(table, reason));
    }
    deadLetters.write(DeadLetters.letter(table, reason, record.get()));
  }

  /** Returns where a table's writer sends the changes that it finds bad only as it merges them. */
  Rejections in(Location table, boolean kept) {
    return new Rejections() {
      @Override
      public boolean areKept() {
        return kept;
      }

      @Override
      public void reject(String reason, String change) {
        BadRows.this.reject(table, reason, () -> change);
      }
    };
  }

  void flush(boolean endOfInput, List<WriteResult> results) {
    if (deadLetters != null) {
      deadLetters.flush(endOfInput, results);
    }
  }

  @Override
  public void close() {
    IOUtils.closeQuietly(deadLetters);
  }
}
