package dev.flinkdelta.table.internal.system;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.progress.Watermarks;
import dev.flinkdelta.table.internal.definition.TypeSyntax;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** The newest commits that the log still has, newest first, under Spark's column names. */
public record HistoryTable(long limit) implements SystemTable {
  private static final DataType TYPE =
      TypeSyntax.parse(
          "ROW<version BIGINT, `timestamp` TIMESTAMP_LTZ(3), operation STRING,"
              + " operationParameters MAP<STRING, STRING>, operationMetrics MAP<STRING, STRING>,"
              + " userName STRING, userMetadata STRING, readVersion BIGINT, isolationLevel STRING,"
              + " isBlindAppend BOOLEAN, engineInfo STRING, tags MAP<STRING, STRING>,"
              + " `watermark` TIMESTAMP_LTZ(3)>");

  @Override
  public DataType rowType() {
    return TYPE;
  }

  @Override
  public void scan(Snapshot snapshot, Consumer<Row> rows) {
    History history = snapshot.log().history();
    List<Long> versions = history.versions().stream().filter(v -> v <= snapshot.version()).toList();
    for (int i = versions.size() - 1; i >= 0 && versions.size() - i <= limit; i--) {
      // Clean-up may take the oldest commits meanwhile.
      snapshot
          .log()
          .commitHeader(versions.get(i))
          .ifPresent(commit -> rows.accept(row(commit, history.timestampOf(commit.version()))));
    }
  }

  private static Row row(Commit commit, long timestamp) {
    CommitInfo info = commit.info();
    JsonNode blind = info.json().path("isBlindAppend");
    return Row.of(
        commit.version(),
        Instant.ofEpochMilli(timestamp),
        info.operation(),
        info.operationParameters(),
        info.operationMetrics(),
        info.text("userName"),
        info.text("userMetadata"),
        Json.number(info.json(), "readVersion"),
        info.text("isolationLevel"),
        blind.isBoolean() ? blind.booleanValue() : null,
        info.text("engineInfo"),
        info.tags(),
        Watermarks.shownBy(info));
  }
}
