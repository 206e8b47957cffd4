package dev.flinkdelta.core.internal.log;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Sidecar;
import dev.flinkdelta.core.internal.parquet.RecordFileReader;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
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
  static CloseableIterator<Action> state(TableRef table, ReadableFile part) {
    return open(table, part, STATE);
  }

  /** Streams the file actions of the next parts that the reads give, and of their sidecars. */
  static CloseableIterator<Action> files(
      DeltaLog log, LogReads reads, List<LogFile> parts, boolean withTombstones) {
    Set<String> kinds =
        withTombstones ? Set.of("add", "remove", "sidecar") : Set.of("add", "sidecar");
    List<FileInfo> sidecars = new ArrayList<>();
    Supplier<CloseableIterator<Action>> inParts =
        () ->
            CloseableIterator.concat(parts, part -> open(log.table(), reads.next(), kinds))
                .mapNonNull(
                    action -> {
                      if (action instanceof Sidecar sidecar) {
                        sidecars.add(locate(log, sidecar));
                      }
                      return action;
                    });
    // Reading the checkpoint's parts fills the list of sidecars, which is opened only after them.
    Supplier<CloseableIterator<Action>> inSidecars =
        () -> {
          LogReads more = new LogReads(log.table(), sidecars, true);
          return more.closedWith(
              CloseableIterator.concat(sidecars, sidecar -> open(log.table(), more.next(), kinds)));
        };
    return CloseableIterator.concat(List.of(inParts, inSidecars), Supplier::get);
  }

  /** Streams the adds and the tombstones of one sidecar. */
  static CloseableIterator<FileAction> sidecar(TableRef table, ReadableFile sidecar) {
    return open(table, sidecar, Set.of("add", "remove")).mapNonNull(FileAction.class::cast);
  }

  static List<Sidecar> sidecars(TableRef table, ReadableFile checkpoint) {
    return open(table, checkpoint, Set.of("sidecar"))
        .mapNonNull(action -> action instanceof Sidecar sidecar ? sidecar : null)
        .toList();
  }

  static FileInfo locate(DeltaLog log, Sidecar sidecar) {
    Location folder = log.folder().child(SIDECARS);
    return new FileInfo(
        folder.child(folder.resolve(sidecar.path()).name()),
        sidecar.size(),
        sidecar.modificationTime(),
        false);
  }

  private static CloseableIterator<Action> open(
      TableRef table, ReadableFile content, Set<String> kinds) {
    Location file = content.location();
    if (file.name().endsWith(".json")) {
      return JsonLogReader.open(table, content, kinds.contains("add"));
    }
    RecordFileReader<Action> records =
        LogIo.call(
            table,
            file,
            () ->
                RecordFileReader.open(
                    content,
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
