package dev.flinkdelta.sink.internal.debezium;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.rows.internal.enforce.BadRowException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** One of Kafka Connect's structs: a table's row, or a value in it. */
record ConnectStruct(StructType type, List<ConnectType> fields) {
  static ConnectStruct of(JsonNode schema, String prefix, int depth) {
    List<StructField> columns = new ArrayList<>();
    List<ConnectType> fields = new ArrayList<>();
    for (JsonNode field : schema.path("fields")) {
      String name = field.path("field").asText();
      ConnectType type = ConnectType.of(field, prefix + name, depth);
      columns.add(new StructField(name, type.type(), true));
      fields.add(type);
    }
    return new ConnectStruct(new StructType(columns), fields);
  }

  /**
   * Reads an object. A field that is null stays NULL, whatever default the schema has for it.
   *
   * @param unchanged takes the positions of PostgreSQL's placeholders, if they are to be sought
   */
  RowData read(JsonNode object, @Nullable BitSet unchanged) {
    GenericRowData row = new GenericRowData(fields.size());
    int found = 0;
    for (int i = 0; i < fields.size(); i++) {
      JsonNode value = object.get(type.field(i).name());
      if (value == null) {
        continue;
      }
      found++;
      if (unchanged != null && DebeziumValues.isPlaceholder(value)) {
        unchanged.set(i);
      } else {
        row.setField(i, fields.get(i).read(value));
      }
    }
    if (found < object.size()) {
      throw new BadRowException("the row has a field that the record's schema lacks");
    }
    return row;
  }

  /**
   * Reads the old row of a change, of which only the key matters. Which columns those are may not
   * be known here, so any value that cannot be read is NULL.
   */
  RowData readOld(JsonNode object) {
    GenericRowData row = new GenericRowData(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      try {
        row.setField(i, fields.get(i).read(object.path(type.field(i).name())));
      } catch (BadRowException unreadable) {
        // In a key column, the NULL is reported later.
      }
    }
    return row;
  }
}
