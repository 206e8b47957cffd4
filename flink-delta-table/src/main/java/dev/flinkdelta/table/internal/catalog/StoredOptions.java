package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.stats.BloomFilterColumns;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.NameOptions;
import dev.flinkdelta.table.internal.definition.ColumnClause;
import dev.flinkdelta.table.internal.definition.FlinkDeclarations;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.option.ExpiryConsent;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.catalog.CatalogTable;

/**
 * Where the connector's options are kept: those of a table in the warehouse among its properties,
 * so that they commit with it, and those of an outside table in its link, as it may have several
 * names.
 */
final class StoredOptions {
  static final String PREFIX = DeltaOptions.STORED_PREFIX;

  private StoredOptions() {}

  /** Returns the properties to create a table with. */
  static Map<String, String> properties(DeclaredOptions declared) {
    Map<String, String> properties = new TreeMap<>(declared.properties());
    if (declared.path() == null) {
      declared.options().forEach((key, value) -> properties.put(PREFIX + key, value));
    }
    return properties;
  }

  /** Returns the options that say which table this is. */
  static Map<String, String> address(ResolvedName placement, String location) {
    boolean linked = placement.isLink();
    String key = linked ? DeltaOptions.TABLE_PATH.key() : DeclaredOptions.MANAGED_PATH;
    return new TreeMap<>(Map.of("connector", DeclaredOptions.CONNECTOR, key, location));
  }

  /** Returns the connector's options that were declared for the table. */
  static Map<String, String> options(ResolvedName placement, Metadata metadata) {
    return NameOptions.of(placement.entry(), metadata);
  }

  /**
   * Returns the properties that SHOW CREATE TABLE shows and LIKE copies. Flink hands them back
   * mixed with what the user types, so those that a user could not type stay in the log alone.
   */
  static Map<String, String> visibleProperties(Metadata metadata) {
    Map<String, String> properties =
        acceptable(ClusterBy.properties(BloomFilterColumns.inEffect(metadata)));
    TableProperties.MANAGED.forEach(managed -> properties.remove(managed.key()));
    properties
        .keySet()
        .removeIf(
            key ->
                key.startsWith(FlinkDeclarations.PREFIX)
                    || key.equals("io.unitycatalog.tableId")
                    || (Protocols.isRequest(key) && !key.equals(ClusterBy.KEY))
                    || (MergeProperties.isKey(key) && PrimaryKeys.of(metadata).isEmpty())
                    || DeclaredOptions.isOption(key));
    properties.putAll(ColumnClause.options(metadata.schema()));
    return properties;
  }

  /** Returns a stored declaration without the entries that only an earlier release accepted. */
  static CatalogTable usable(CatalogTable declaration) {
    return declaration.copy(acceptable(ExpiryConsent.load(declaration.getOptions())));
  }

  private static Map<String, String> acceptable(Map<String, String> stored) {
    Map<String, String> kept = new TreeMap<>(stored);
    kept.entrySet()
        .removeIf(
            e ->
                !DeclaredOptions.isOption(e.getKey())
                    && !DeclaredOptions.isAcceptable(e.getKey(), e.getValue()));
    return kept;
  }
}
