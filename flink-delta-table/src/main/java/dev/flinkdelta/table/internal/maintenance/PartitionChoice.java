package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.scan.FileFilter;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.table.internal.dialect.Dialect;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sql.SqlText;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The WHERE clause of OPTIMIZE, as a test on files. */
final class PartitionChoice {
  private PartitionChoice() {}

  static Predicate<AddFile> of(Snapshot snapshot, @Nullable String where, Session session) {
    if (where == null) {
      return file -> true;
    }
    Metadata metadata = snapshot.metadata();
    ZoneId zone = session.zone();
    SparkExpression condition;
    try {
      condition =
          SparkExpression.condition(
              SparkExpression.at(where, Instant.now(), zone), metadata.schema(), zone);
    } catch (DeltaException notSparks) {
      try {
        return askFlink(snapshot, where, session);
      } catch (SqlParserException | ValidationException e) {
        notSparks.addSuppressed(e);
        throw notSparks;
      }
    }
    List<StructField> columns = new ArrayList<>();
    for (ColumnPath column : condition.columns()) {
      columns.add(
          metadata
              .partitionSchema()
              .find(column)
              .orElseThrow(
                  () ->
                      new DeltaException(
                          "Cannot optimize %s by a condition on %s: WHERE takes only its partition columns, %s."
                              .formatted(snapshot.table(), column, metadata.partitionColumns()))));
    }
    return file ->
        Boolean.TRUE.equals(
            condition.evaluate(i -> FileFilter.partitionValue(file, columns.get(i), zone)));
  }

  /** Runs a job over the partitions' values, for a condition that only Flink can evaluate. */
  private static Predicate<AddFile> askFlink(Snapshot snapshot, String where, Session session) {
    StructType columns = snapshot.metadata().partitionSchema();
    Map<Map<String, @Nullable String>, Integer> numbers = new HashMap<>();
    List<Row> rows = new ArrayList<>();
    try (CloseableIterator<AddFile> files = snapshot.files()) {
      while (files.hasNext()) {
        AddFile file = files.next();
        if (numbers.putIfAbsent(file.partitionValues(), rows.size()) == null) {
          Row row = new Row(columns.size() + 1);
          row.setField(0, rows.size());
          for (int i = 0; i < columns.size(); i++) {
            row.setField(i + 1, text(file, columns.fields().get(i), session.zone()));
          }
          rows.add(row);
        }
      }
    }
    List<String> select = new ArrayList<>(List.of("f0 AS `$partition`"));
    List<TypeInformation<?>> types = new ArrayList<>(List.of(Types.INT));
    for (StructField column : columns.fields()) {
      String type = FlinkTypes.toFlink(column.type(), true).asSerializableString();
      select.add(
          "CAST(f%d AS %s) AS %s".formatted(types.size(), type, SqlText.name(column.name())));
      types.add(Types.STRING);
    }
    StreamExecutionEnvironment job = session.batchEnvironment();
    StreamTableEnvironment env = StreamTableEnvironment.create(job);
    env.getConfig().setLocalTimeZone(session.zone());
    env.createTemporaryView(
        "texts", job.fromData(rows, Types.ROW(types.toArray(TypeInformation<?>[]::new))));
    env.createTemporaryView(
        "t", env.sqlQuery("SELECT " + String.join(", ", select) + " FROM texts"));
    Set<Object> chosen =
        Session.drain(
                Dialect.execute(env, "SELECT `$partition` FROM t WHERE (" + where + "\n)")
                    .collect())
            .stream()
            .map(row -> row.getFieldAs(0))
            .collect(Collectors.toSet());
    return file -> chosen.contains(numbers.get(file.partitionValues()));
  }

  /** Spells a value as Flink's CAST reads it, with timestamps in the session's zone. */
  private static @Nullable String text(AddFile file, StructField column, ZoneId zone) {
    SparkExpression value =
        SparkExpression.compile(SqlText.name(column.name()), new StructType(List.of(column)), zone);
    return (String)
        value
            .castTo(PrimitiveType.STRING)
            .evaluate(slot -> FileFilter.partitionValue(file, column, zone));
  }
}
