package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.DeltaOptions.PartitionOverwriteMode;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import dev.flinkdelta.table.internal.flink.RefreshJobs;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.CatalogedTable;
import dev.flinkdelta.table.internal.session.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.DynamicTableFactory.Context;

/**
 * What the catalog's factory is told of a materialized table. Flink hands it over as a copy that
 * has lost its handle, so this puts the catalog's own description back.
 */
record MaterializedContext(Context given, ResolvedCatalogTable getCatalogTable) implements Context {
  /** The start of the options from which a scheduled refresh works out its partition. */
  private static final String PARTITION_FIELDS = "partition.fields.";

  /** Returns the context to read with, which for any other table is the given one. */
  static Context forRead(Context given, MaterializedTables tables) {
    return find(given, tables).map(table -> of(given, table, Map.of())).orElse(given);
  }

  /** Returns the context to write with, which for any other table is the given one. */
  static Context forWrite(Context given, MaterializedTables tables) {
    CatalogedTable table = find(given, tables).orElse(null);
    ReadableConfig job = given.getConfiguration();
    if (table == null) {
      return given;
    } else if (Session.of(job).isStreaming()) {
      if (RefreshJobs.isContinuous(job)) {
        Snapshot snapshot = Objects.requireNonNull(table.snapshot());
        tables.restarts().planned(snapshot, RefreshJobs.hasState(job));
      }
      return of(given, table, Map.of());
    }
    Map<String, String> options = given.getCatalogTable().getOptions();
    boolean hinted =
        options.keySet().stream()
            .flatMap(key -> ValidatedOptions.find(key).stream())
            .anyMatch(MaterializedTables.OVERWRITE_OPTIONS::contains);
    // The refresh of one partition is an INSERT OVERWRITE with a WHERE and no PARTITION clause.
    boolean whole =
        !table.isPartitioned()
            || (RefreshJobs.isScheduled(job)
                && options.keySet().stream().noneMatch(key -> key.startsWith(PARTITION_FIELDS)));
    PartitionOverwriteMode mode =
        whole ? PartitionOverwriteMode.STATIC : PartitionOverwriteMode.DYNAMIC;
    return of(
        given,
        table,
        hinted ? Map.of() : Map.of(DeltaOptions.PARTITION_OVERWRITE_MODE.key(), mode.name()));
  }

  private static Optional<CatalogedTable> find(Context given, MaterializedTables tables) {
    Map<String, String> options = given.getCatalogTable().getOptions();
    // The target of REPLACE TABLE AS has the name too, but is the user's declaration.
    boolean isCopy =
        !(given.getCatalogTable().getOrigin() instanceof CatalogedTable)
            && options.containsKey("connector")
            && !options.containsKey(QueryTargets.MARK)
            && DeclaredOptions.pathIn(options).isPresent();
    return isCopy ? tables.asPlain(given.getObjectIdentifier().toObjectPath()) : Optional.empty();
  }

  private static Context of(Context given, CatalogedTable table, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(given.getCatalogTable().getOptions());
    options.putAll(more);
    return new MaterializedContext(
        given,
        new ResolvedCatalogTable(table.copy(options), given.getCatalogTable().getResolvedSchema()));
  }

  @Override
  public ObjectIdentifier getObjectIdentifier() {
    return given.getObjectIdentifier();
  }

  @Override
  public Map<String, String> getEnrichmentOptions() {
    return given.getEnrichmentOptions();
  }

  @Override
  public ReadableConfig getConfiguration() {
    return given.getConfiguration();
  }

  @Override
  public ClassLoader getClassLoader() {
    return given.getClassLoader();
  }

  @Override
  public boolean isTemporary() {
    return given.isTemporary();
  }
}
