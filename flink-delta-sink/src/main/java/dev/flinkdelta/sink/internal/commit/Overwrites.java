package dev.flinkdelta.sink.internal.commit;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.state.Committable;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Commits files in place of a table's rows, or some of them.
 *
 * <p>It works on the version that the job was planned on. The job may have read the table, so rows
 * that another writer added since are a conflict, and are never silently removed.
 */
record Overwrites(ZoneId zone) {
  /** Stages the commit; the snapshot is null if it creates the table. */
  Transaction stage(Transaction transaction, @Nullable Snapshot read, Committable committable) {
    List<FileAction> files = new ArrayList<>(committable.files());
    WriteMode mode = committable.basis().mode();
    String condition = mode.condition();
    if (read != null && condition != null) {
      // The writers have dealt with the old files, which they may have had to split.
      Metadata metadata = committable.basis().metadata();
      SparkExpression replaced = SparkExpression.condition(condition, metadata.schema(), zone);
      transaction.reads(
          replaced.onPartitions(metadata.partitionSchema()).orElse(replaced.skipping()));
    } else if (read != null) {
      files.addAll(removePartitions(transaction, read, committable));
    }
    // Only replaceWhere copies rows, and it copies their ids with them.
    transaction.keepsRowIds();
    transaction.add(files).metrics(Appends.outputMetrics(files, "numFiles"));
    List<FileAction> removed = files.stream().filter(RemoveFile.class::isInstance).toList();
    transaction.metrics(
        Map.of(
            "numRemovedFiles",
            (long) removed.size(),
            "numRemovedBytes",
            removed.stream().mapToLong(FileAction::size).sum()));
    describe(transaction, mode, committable.basis().metadata());
    return transaction;
  }

  /** Removes the files of some partitions. Naming no column makes the whole table one of them. */
  private List<RemoveFile> removePartitions(
      Transaction transaction, Snapshot read, Committable committable) {
    WriteMode mode = committable.basis().mode();
    StructType all = read.metadata().partitionSchema();
    // As in Spark, a table without partitions is replaced even by no rows.
    boolean dynamic = mode.kind() == WriteMode.Kind.OVERWRITE_DYNAMIC && all.size() > 0;
    StructType columns =
        dynamic
            ? all
            : new StructType(
                mode.partition().keySet().stream()
                    .map(name -> all.find(name).orElseThrow())
                    .toList());
    Set<Map<String, String>> replaced =
        committable.files().stream()
            .map(file -> partitionOf(file, columns))
            .collect(Collectors.toCollection(HashSet::new));
    if (!dynamic) {
      Map<String, String> named = new HashMap<>();
      mode.partition()
          .forEach(
              (name, text) -> {
                StructField column = all.find(name).orElseThrow();
                named.put(
                    column.name(), spell(column, PartitionValues.parse(column.type(), text, zone)));
              });
      replaced.add(named);
      if (replaced.size() > 1) {
        throw new DeltaException(
            "Cannot overwrite the partition %s of %s: Flink cast those values to others. Give them in the columns' own types."
                .formatted(named, read));
      }
    }
    transaction.reads(Predicate.or(replaced.stream().map(p -> matching(p, columns)).toList()));
    long now = System.currentTimeMillis();
    return read.files()
        .<RemoveFile>mapNonNull(
            file -> replaced.contains(partitionOf(file, columns)) ? file.remove(now, true) : null)
        .toList();
  }

  private static String spell(StructField column, @Nullable Object value) {
    return Objects.requireNonNullElse(PartitionValues.format(column.type(), value), "");
  }

  /** Respells the values, because other writers spell one value in other ways. */
  private Map<String, String> partitionOf(FileAction file, StructType columns) {
    Map<String, String> values = new HashMap<>();
    for (StructField column : columns.fields()) {
      Object value = FileFilter.partitionValue(file, column, zone);
      values.put(column.name(), spell(column, value));
    }
    return values;
  }

  private Predicate matching(Map<String, String> partition, StructType columns) {
    List<Predicate> terms = new ArrayList<>();
    partition.forEach(
        (name, text) -> {
          Object value = PartitionValues.parse(columns.find(name).orElseThrow().type(), text, zone);
          ColumnPath column = ColumnPath.of(name);
          terms.add(
              value == null
                  ? new Predicate.IsNull(column)
                  : new Predicate.In(column, List.of(value)));
        });
    return Predicate.and(terms);
  }

  private static void describe(Transaction transaction, WriteMode mode, Metadata metadata) {
    Map<String, String> parameters = new HashMap<>();
    parameters.put("partitionBy", Json.write(Json.array(metadata.partitionColumns())));
    if (mode.overwrites()) {
      parameters.put("mode", "Overwrite");
      if (mode.condition() != null) {
        parameters.put("predicate", mode.condition());
      } else if (!mode.partition().isEmpty()) {
        parameters.put("partition", Json.write(Json.object(mode.partition())));
      }
      if (mode.kind() == WriteMode.Kind.OVERWRITE_DYNAMIC) {
        parameters.put("isDynamicPartitionOverwrite", "true");
      }
    } else {
      parameters.put("properties", Json.write(Json.object(metadata.configuration())));
    }
    transaction.operation(
        switch (mode.kind()) {
          case CREATE, CREATE_IF_ABSENT -> "CREATE TABLE AS SELECT";
          case REPLACE -> "REPLACE TABLE AS SELECT";
          case CREATE_OR_REPLACE -> "CREATE OR REPLACE TABLE AS SELECT";
          case APPEND, OVERWRITE, OVERWRITE_DYNAMIC -> "WRITE";
        },
        parameters);
  }
}
