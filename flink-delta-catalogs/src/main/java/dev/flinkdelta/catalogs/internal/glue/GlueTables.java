package dev.flinkdelta.catalogs.internal.glue;

import dev.flinkdelta.catalogs.internal.hivestyle.StoredColumn;
import dev.flinkdelta.catalogs.internal.hivestyle.StoredTable;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import software.amazon.awssdk.services.glue.model.Column;
import software.amazon.awssdk.services.glue.model.SerDeInfo;
import software.amazon.awssdk.services.glue.model.StorageDescriptor;
import software.amazon.awssdk.services.glue.model.Table;
import software.amazon.awssdk.services.glue.model.TableInput;

/** Converts between Glue's record of a table and ours. */
final class GlueTables {
  private static final SerDeInfo SERDE =
      SerDeInfo.builder().serializationLibrary(StoredTable.SERDE).build();
  private static final StorageDescriptor STORAGE =
      StorageDescriptor.builder()
          .inputFormat(StoredTable.INPUT_FORMAT)
          .outputFormat(StoredTable.OUTPUT_FORMAT)
          .numberOfBuckets(-1)
          .build();

  private GlueTables() {}

  static StoredTable read(Table table) {
    StorageDescriptor storage = storage(table);
    return new StoredTable(
        Objects.requireNonNullElse(table.tableType(), ""),
        storage.location(),
        table.parameters(),
        serde(storage).parameters(),
        storage.columns().stream()
            .map(column -> new StoredColumn(column.name(), column.type(), column.comment()))
            .toList(),
        table.partitionKeys().stream().map(Column::name).toList(),
        table.viewOriginalText());
  }

  /** Returns what a new table has besides the parts that {@link #write} sets. */
  static Table blank(ObjectName name) {
    return Table.builder().name(name.name()).partitionKeys(List.of()).build();
  }

  /** Glue replaces a table whole, so all that our record lacks is copied from Glue's. */
  static TableInput write(Table base, StoredTable stored) {
    StorageDescriptor storage = storage(base);
    Map<String, Column> before = new HashMap<>();
    storage.columns().forEach(column -> before.put(column.name(), column));
    List<Column> columns = new ArrayList<>();
    for (StoredColumn column : stored.columns()) {
      Column old = before.get(column.name());
      Column.Builder builder = old == null ? Column.builder() : old.toBuilder();
      columns.add(
          builder.name(column.name()).type(column.type()).comment(column.comment()).build());
    }
    return TableInput.builder()
        .name(base.name())
        .description(base.description())
        .owner(base.owner())
        .retention(base.retention())
        .lastAccessTime(base.lastAccessTime())
        .lastAnalyzedTime(base.lastAnalyzedTime())
        .partitionKeys(base.partitionKeys())
        .targetTable(base.targetTable())
        .tableType(stored.type().isEmpty() ? null : stored.type())
        .parameters(stored.parameters())
        .viewOriginalText(stored.viewText())
        .viewExpandedText(stored.viewText())
        .storageDescriptor(
            storage.toBuilder()
                .location(stored.location())
                .serdeInfo(serde(storage).toBuilder().parameters(stored.serdeParameters()).build())
                .columns(columns)
                .build())
        .build();
  }

  private static StorageDescriptor storage(Table table) {
    return Objects.requireNonNullElse(table.storageDescriptor(), STORAGE);
  }

  private static SerDeInfo serde(StorageDescriptor storage) {
    return Objects.requireNonNullElse(storage.serdeInfo(), SERDE);
  }
}
