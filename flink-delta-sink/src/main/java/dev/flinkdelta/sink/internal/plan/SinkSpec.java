package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.stats.BloomFilterColumns;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.MirrorOptions;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;

/**
 * What a user asked of a sink, from SQL or from the builder.
 *
 * @param table the table, or with routing the folder of the tables
 * @param options those of {@code DeltaOptions}, which hold no secrets
 * @param definition what an absent table is created as; records bring their own columns
 * @param zone the time zone of constraints, generated columns and conditions
 * @param catalog null unless the sink writes many tables by name
 */
public record SinkSpec(
    TableRef table,
    Configuration options,
    Metadata definition,
    WriteMode mode,
    ZoneId zone,
    @Nullable SinkCatalog catalog)
    implements Serializable {
  public SinkSpec(
      TableRef table, Configuration options, Metadata definition, WriteMode mode, ZoneId zone) {
    this(table, options, definition, mode, zone, null);
  }

  public SinkSpec withDefinition(Metadata other) {
    return new SinkSpec(table, options, other, mode, zone, catalog);
  }

  /** Takes the sink's folder for a warehouse. */
  public SinkSpec inWarehouse() {
    SinkCatalog folder = new SinkCatalog(Map.of("warehouse", table.toString()), table.fsOptions());
    return new SinkSpec(table, options, definition, mode, zone, folder);
  }

  /** Takes a catalog in place of the sink's folder, for one of its databases or for all. */
  public SinkSpec inCatalog(Map<String, String> catalogOptions, @Nullable String database) {
    SinkCatalog named = new SinkCatalog(catalogOptions, table.fsOptions());
    return new SinkSpec(named.placeholder(database), options, definition, mode, zone, named);
  }

  public SinkCatalog requireCatalog() {
    return Objects.requireNonNull(catalog);
  }

  /** Returns the handle of one of the sink's tables, which state knows only by its location. */
  public TableRef tableAt(Location root) {
    return catalog == null
        ? table.at(root)
        : catalog.handleAt(root).orElseGet(() -> table.at(root));
  }

  /** Tells whether this sink records cuts. A mirroring sink always sets the option. */
  public boolean recordsCuts() {
    return options.getOptional(MirrorOptions.CUTS).orElse(false);
  }

  /** Returns a property that only tunes writing, for which the job's value beats the table's. */
  public <T> T tuning(TableProperty<T> property, Metadata table) {
    return property.get(property.isSet(definition) ? definition : table);
  }

  /**
   * Returns a table's metadata with this job's codec and Bloom filters. It is not for committing.
   */
  public Metadata withFileSettings(Metadata table) {
    return BloomFilterColumns.adding(table, definition)
        .withProperty(TableProperties.CODEC.key(), tuning(TableProperties.CODEC, table));
  }

  public long targetFileSize(Metadata table) {
    return options
        .getOptional(DeltaOptions.SINK_TARGET_FILE_SIZE)
        .map(MemorySize::getBytes)
        .orElseGet(() -> tuning(TableProperties.TARGET_FILE_SIZE, table));
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
