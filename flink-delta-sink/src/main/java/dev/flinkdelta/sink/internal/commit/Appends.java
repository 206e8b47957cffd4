package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.sink.internal.state.Committable;
import java.util.List;
import java.util.Map;

/** Commits new files as a blind append, under the names that Spark gives such commits. */
final class Appends implements CommitAction {
  @Override
  public void stage(Transaction transaction, Snapshot snapshot, Committable committable) {
    List<FileAction> files = committable.files();
    boolean streaming = committable.streaming();
    transaction.add(files);
    if (streaming) {
      transaction.operation(
          "STREAMING UPDATE",
          Map.of(
              "outputMode", "Append",
              "queryId", committable.after().appId(),
              "epochId", String.valueOf(committable.version())));
    } else {
      String partitionBy = Json.write(Json.array(snapshot.metadata().partitionColumns()));
      transaction.operation("WRITE", Map.of("mode", "Append", "partitionBy", partitionBy));
    }
    transaction.metrics(outputMetrics(files, streaming ? "numAddedFiles" : "numFiles"));
    if (streaming) {
      transaction.metrics(Map.of("numRemovedFiles", 0));
    }
  }

  static Map<String, Long> outputMetrics(List<FileAction> files, String fileCountName) {
    List<AddFile> added =
        files.stream().filter(AddFile.class::isInstance).map(AddFile.class::cast).toList();
    return Map.of(
        fileCountName,
        (long) added.size(),
        "numOutputRows",
        added.stream().mapToLong(file -> file.numRecords().orElse(0)).sum(),
        "numOutputBytes",
        added.stream().mapToLong(AddFile::size).sum());
  }
}
