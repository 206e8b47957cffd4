package dev.flinkdelta.sink.internal.mirror;

import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.change.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** A table of the database, and the table that it is mirrored into. */
final class MirroredSource {
  final SourceTable name;
  final MirroredTable table;
  final SourceLog log;

  /** The value of the column that names a row's shard, or null if the table merges none. */
  final @Nullable StringData shard;

  /** For rows without a schema: the shape and the key that were last found to suit each other. */
  @Nullable TableShape checkedShape;

  @Nullable List<String> checkedKey;

  MirroredSource(SourceTable name, MirroredTable table, SourceLog log) {
    this.name = name;
    this.table = table;
    this.log = log;
    this.shard = table.merged ? StringData.fromString(name.toString()) : null;
  }

  /** Returns the present names of the columns of rows that came before the last few changes. */
  RowMapping.ColumnNames names(int laterChanges) {
    return column -> {
      String now = log.nameAfter(laterChanges, column);
      return now == null || shard == null ? now : table.nameOfShardColumn(name.toString(), now);
    };
  }

  /** Returns a schema under those names. */
  static SourceSchema renamed(SourceSchema schema, RowMapping.ColumnNames names) {
    List<StructField> columns = new ArrayList<>();
    for (StructField column : schema.columns().fields()) {
      String now = names.inTable(column.name());
      if (now != null) {
        columns.add(column.withName(now));
      }
    }
    return new SourceSchema(
        schema.table(),
        new StructType(columns),
        renamed(schema.key(), names),
        schema.partitionBy(),
        schema.comment(),
        schema.properties());
  }

  static @Nullable List<String> renamed(@Nullable List<String> key, RowMapping.ColumnNames names) {
    return key == null
        ? null
        : key.stream().map(name -> Objects.requireNonNullElse(names.inTable(name), name)).toList();
  }
}
