package dev.flinkdelta.catalogs.internal.hive;

import dev.flinkdelta.catalogs.internal.hivestyle.StoredColumn;
import dev.flinkdelta.catalogs.internal.hivestyle.StoredTable;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.SerDeInfo;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.apache.hadoop.hive.metastore.api.Table;
import org.jspecify.annotations.Nullable;

/** Converts between Hive's record of a table and ours. */
final class ThriftTables {
  private ThriftTables() {}

  static StoredTable read(Table table) {
    StorageDescriptor storage = table.isSetSd() ? table.getSd() : new StorageDescriptor();
    SerDeInfo serde = storage.isSetSerdeInfo() ? storage.getSerdeInfo() : new SerDeInfo();
    return new StoredTable(
        Objects.requireNonNullElse(table.getTableType(), ""),
        storage.getLocation(),
        table.isSetParameters() ? table.getParameters() : Map.of(),
        serde.isSetParameters() ? serde.getParameters() : Map.of(),
        fields(storage.getCols())
            .map(field -> new StoredColumn(field.getName(), field.getType(), field.getComment()))
            .toList(),
        fields(table.getPartitionKeys()).map(FieldSchema::getName).toList(),
        table.getViewOriginalText());
  }

  /** Returns what a new table has besides the parts that {@link #write} sets. */
  static Table blank(ObjectName name) {
    SerDeInfo serde = new SerDeInfo();
    serde.setSerializationLib(StoredTable.SERDE);
    StorageDescriptor storage = new StorageDescriptor();
    storage.setSerdeInfo(serde);
    storage.setInputFormat(StoredTable.INPUT_FORMAT);
    storage.setOutputFormat(StoredTable.OUTPUT_FORMAT);
    storage.setNumBuckets(-1);
    storage.setParameters(Map.of());
    Table table = new Table();
    table.setDbName(name.database());
    table.setTableName(name.name());
    table.setOwner(HiveConnection.userName());
    table.setPartitionKeys(List.of());
    table.setSd(storage);
    return table;
  }

  /** Returns a copy of Hive's record, with the parts that ours has replaced. */
  static Table write(Table base, StoredTable stored) {
    Table table = base.deepCopy();
    table.setTableType(stored.type());
    table.setParameters(stored.parameters());
    table.setViewOriginalText(stored.viewText());
    table.setViewExpandedText(stored.viewText());
    StorageDescriptor storage = table.getSd();
    storage.setLocation(stored.location());
    storage.getSerdeInfo().setParameters(stored.serdeParameters());
    storage.setCols(
        stored.columns().stream()
            .map(column -> new FieldSchema(column.name(), column.type(), column.comment()))
            .toList());
    return table;
  }

  private static Stream<FieldSchema> fields(@Nullable List<FieldSchema> fields) {
    return fields == null ? Stream.empty() : fields.stream();
  }
}
