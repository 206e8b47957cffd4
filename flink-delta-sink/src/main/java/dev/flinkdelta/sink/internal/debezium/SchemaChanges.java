package dev.flinkdelta.sink.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.sink.internal.change.ChangeEvent;
import dev.flinkdelta.sink.internal.change.LogPosition;
import dev.flinkdelta.sink.internal.change.SourceSchema;
import dev.flinkdelta.sink.internal.change.SourceTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decodes one of Debezium's schema change events. It lists a table's columns after the change, so
 * what was renamed or dropped shows only in the text of its DDL.
 *
 * @param bare whether records have no schemas, so that only these events tell the columns' types
 */
record SchemaChanges(JsonNode event, boolean bare, Consumer<ChangeEvent> events) {
  void decode() {
    // Flink CDC wraps what Debezium on Kafka has at the top.
    JsonNode change =
        event.has("historyRecord")
            ? ConnectMessage.tree(event.get("historyRecord").asText())
            : event;
    JsonNode source = event.path("source");
    String database = Json.text(change.has("databaseName") ? change : event, "databaseName");
    SourceTable context =
        new SourceTable(
            database == null || database.isEmpty() ? Json.text(source, "db") : database,
            Json.text(source, "schema"),
            source.path("table").asText(""));
    LogPosition position = LogPositions.of(event);
    // A snapshot starts by dropping every table, as a way of forgetting its schema.
    if (!source.path("snapshot").asText("false").matches("true|first.*|last.*")) {
      new Ddl(change.path("ddl").asText(""), context, position).events().forEach(events);
    }
    for (JsonNode table : change.path("tableChanges")) {
      if (table.path("type").asText().matches("CREATE|ALTER") && table.hasNonNull("table")) {
        SourceTable name = new Ddl(table.path("id").asText(), context, position).table();
        events.accept(new ChangeEvent.Declare(schemaOf(name, table.get("table")), position));
      }
    }
  }

  private SourceSchema schemaOf(SourceTable name, JsonNode table) {
    List<StructField> columns = new ArrayList<>();
    if (bare && event.path("source").path("connector").asText().matches("mysql|mariadb")) {
      for (JsonNode column : table.path("columns")) {
        DataType type = mysqlType(column);
        if (type != null) {
          columns.add(new StructField(column.path("name").asText(), type, true));
        }
      }
    }
    return new SourceSchema(
        name, new StructType(columns), Json.strings(table.path("primaryKeyColumnNames")));
  }

  /** Returns null where Debezium's settings decide, so that the first value must tell. */
  private static @Nullable DataType mysqlType(JsonNode column) {
    String name = column.path("typeName").asText().toUpperCase(Locale.ROOT);
    boolean unsigned = name.contains("UNSIGNED");
    int digits = column.path("length").asInt(10);
    int scale = column.path("scale").asInt(0);
    return switch (name.replaceFirst(" .*", "")) {
      case "SMALLINT", "MEDIUMINT", "YEAR" -> PrimitiveType.INTEGER;
      case "INT", "INTEGER" -> unsigned ? PrimitiveType.LONG : PrimitiveType.INTEGER;
      case "BIGINT" -> unsigned ? new DecimalType(20, 0) : PrimitiveType.LONG;
      case "FLOAT", "DOUBLE", "REAL" -> PrimitiveType.DOUBLE;
      case "DECIMAL", "NUMERIC" ->
          digits > DecimalType.MAX_PRECISION || digits < Math.max(1, scale) || scale < 0
              ? null
              : new DecimalType(digits, scale);
      case "DATE" -> PrimitiveType.DATE;
      case "DATETIME" -> PrimitiveType.TIMESTAMP_NTZ;
      case "TIMESTAMP" -> PrimitiveType.TIMESTAMP;
      case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB" ->
          PrimitiveType.BINARY;
      case "CHAR", "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT", "JSON", "ENUM", "SET" ->
          PrimitiveType.STRING;
      default -> null;
    };
  }
}
