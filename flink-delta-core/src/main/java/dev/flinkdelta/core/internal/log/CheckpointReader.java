package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.Sidecar;
import dev.flinkdelta.core.internal.parquet.RecordFileReader;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.storage.Location;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Streams the actions of a checkpoint of any kind: classic, multi-part, or v2 with sidecars. */
final class CheckpointReader {
  static final String SIDECARS = "_sidecars";

  private static final Set<String> STATE = Set.of("protocol", "metaData", "txn", "domainMetadata");

  private CheckpointReader() {}

  /** Streams the actions that are not about files, and skips the row groups that have none. */
  static CloseableIterator<Action> state(DeltaLog log, List<LogFile> parts) {
    return CloseableIterator.concat(parts, part -> open(log.table(), part.location(), STATE));
  }

  static CloseableIterator<Action> files(
      DeltaLog log, List<LogFile> parts, boolean withTombstones) {
    Set<String> kinds =
        withTombstones ? Set.of("add", "remove", "sidecar") : Set.of("add", "sidecar");
    List<Location> sidecars = new ArrayList<>();
    Function<Location, CloseableIterator<Action>> read =
        file ->
            open(log.table(), file, kinds)
                .mapNonNull(
                    action -> {
                      if (action instanceof Sidecar sidecar) {
                        sidecars.add(locate(log, sidecar));
                      }
                      return action;
                    });
    // Reading the checkpoint's parts fills the list of sidecars, which is opened only after them.
    return CloseableIterator.concat(
        List.of(parts.stream().map(LogFile::location).toList(), sidecars),
        files -> CloseableIterator.concat(files, read));
  }

  static List<Location> sidecars(DeltaLog log, LogFile checkpoint) {
    return open(log.table(), checkpoint.location(), Set.of("sidecar"))
        .mapNonNull(action -> action instanceof Sidecar sidecar ? locate(log, sidecar) : null)
        .toList();
  }

  private static Location locate(DeltaLog log, Sidecar sidecar) {
    Location folder = log.folder().child(SIDECARS);
    return folder.child(folder.resolve(sidecar.path()).name());
  }

  private static CloseableIterator<Action> open(TableRef table, Location file, Set<String> kinds) {
    if (file.name().endsWith(".json")) {
      return JsonLogReader.open(table, file, kinds.contains("add"));
    }
    RecordFileReader<Action> records =
        LogIo.call(
            table,
            file,
            () ->
                RecordFileReader.open(
                    table.storage().open(file),
                    (schema, block) -> project(schema, block, kinds),
                    CheckpointRows::new));
    return CloseableIterator.pulling(
        () -> LogIo.pull(table, file, records::next), () -> LogIo.close(records));
  }

  /** Picks the columns of a row group that are wanted and hold anything. */
  private static MessageType project(MessageType schema, BlockMetaData block, Set<String> kinds) {
    Set<List<String>> used = new HashSet<>();
    for (ColumnChunkMetaData chunk : block.getColumns()) {
      if (chunk.getStatistics() == null
          || chunk.getStatistics().getNumNulls() != chunk.getValueCount()) {
        used.add(chunk.getPath().toList().stream().limit(2).toList());
      }
    }
    List<Type> columns = new ArrayList<>();
    for (Type column : schema.getFields()) {
      String kind = column.getName();
      if (kinds.contains(kind)
          && column instanceof GroupType action
          && used.stream().anyMatch(path -> path.get(0).equals(kind))) {
        List<Type> fields = new ArrayList<>(action.getFields());
        // The parsed statistics and partition values need not be read where their text forms exist.
        fields.removeIf(
            field ->
                switch (field.getName()) {
                  case CheckpointSchema.PARTITION_VALUES_PARSED -> true;
                  case CheckpointSchema.STATS_PARSED -> used.contains(List.of(kind, "stats"));
                  // Statistics cannot tell an empty map from none, which matters in a remove
                  // action.
                  case "partitionValues" -> false;
                  default -> !used.contains(List.of(kind, field.getName()));
                });
        columns.add(action.withNewFields(fields));
      }
    }
    return new MessageType(schema.getName(), columns);
  }
}
