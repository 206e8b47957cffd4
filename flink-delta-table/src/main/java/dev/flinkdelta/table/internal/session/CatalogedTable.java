package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.table.internal.system.SystemTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogTable;
import org.jspecify.annotations.Nullable;

/**
 * A Delta table as the catalog hands it to Flink. It comes back to the catalog's factory with what
 * must not be among the options, which Flink prints: the credentials in {@code ref}.
 *
 * @param snapshot the version that the schema came from, or null if the table declares its own
 * @param isReadOnly whether the name was that of an old version, the changes or a system table
 * @param whenPlanned is run each time the planner asks how to read the table
 */
public record CatalogedTable(
    CatalogTable table,
    TableRef ref,
    @Nullable Snapshot snapshot,
    @Nullable SystemTable systemTable,
    boolean isReadOnly,
    Consumer<Session> whenPlanned)
    implements CatalogTable {
  public CatalogedTable(
      CatalogTable table,
      TableRef ref,
      @Nullable Snapshot snapshot,
      @Nullable SystemTable systemTable,
      boolean isReadOnly) {
    this(table, ref, snapshot, systemTable, isReadOnly, session -> {});
  }

  public CatalogedTable onPlanning(Consumer<Session> action) {
    return new CatalogedTable(table, ref, snapshot, systemTable, isReadOnly, action);
  }

  public boolean followsLog() {
    return snapshot != null;
  }

  @Override
  public Schema getUnresolvedSchema() {
    return table.getUnresolvedSchema();
  }

  @Override
  public boolean isPartitioned() {
    return table.isPartitioned();
  }

  @Override
  public List<String> getPartitionKeys() {
    return table.getPartitionKeys();
  }

  @Override
  public Map<String, String> getOptions() {
    return new CatalogedOptions(table.getOptions(), ref);
  }

  @Override
  public String getComment() {
    return table.getComment();
  }

  @Override
  public Optional<Long> getSnapshot() {
    return table.getSnapshot();
  }

  @Override
  public CatalogTable copy(Map<String, String> options) {
    return new CatalogedTable(
        table.copy(options), ref, snapshot, systemTable, isReadOnly, whenPlanned);
  }

  @Override
  public CatalogBaseTable copy() {
    return copy(getOptions());
  }

  @Override
  public Optional<String> getDescription() {
    return table.getDescription();
  }

  @Override
  public Optional<String> getDetailedDescription() {
    return table.getDetailedDescription();
  }
}
