package dev.flinkdelta.table.internal.factory;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Reservation;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.table.internal.Staging;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.option.ExpiryConsent;
import dev.flinkdelta.table.internal.option.SelfCheckingFactory;
import dev.flinkdelta.table.internal.option.UnityDeclaration;
import dev.flinkdelta.table.internal.session.CatalogedOptions;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sink.DeltaTableSink;
import dev.flinkdelta.table.internal.sink.RecordsTableSink;
import dev.flinkdelta.table.internal.source.DeltaTableSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging.StagingPurpose;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** The connector {@code 'connector' = 'delta'}, for tables declared in any catalog. */
public class DeltaTableFactory extends SelfCheckingFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  /** With 'sink.records', the start of the options of the catalog that holds the tables. */
  private static final String CATALOG_PREFIX = "catalog.";

  @Override
  public String factoryIdentifier() {
    return DeclaredOptions.CONNECTOR;
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return DeltaOptions.all().keySet();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    if (RecordsTableSink.isAskedFor(context.getCatalogTable().getOptions())) {
      throw new DeltaException(
          "%s has 'sink.records', so it can only be written. Read the tables that it fills."
              .formatted(context.getObjectIdentifier().asSummaryString()));
    }
    return DeltaTableSource.open(spec(context), context.getConfiguration());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    if (RecordsTableSink.isAskedFor(context.getCatalogTable().getOptions())) {
      return recordsSink(context);
    }
    Session session = Session.of(context.getConfiguration());
    UnityDeclaration unity =
        UnityDeclaration.in(context.getCatalogTable().getOptions()).orElse(null);
    if (unity == null || unity.find().isPresent()) {
      return new DeltaTableSink(spec(context), session);
    }
    Reservation place = unity.reserve();
    TableSpec spec = unity.complete(spec(context, place.table()), place.properties());
    DeltaTableSink sink = new DeltaTableSink(spec, session);
    sink.createWhenPlanned(() -> unity.create(spec));
    return sink;
  }

  private static DynamicTableSink recordsSink(Context context) {
    Map<String, String> own = new HashMap<>();
    Map<String, String> catalog = new HashMap<>();
    context
        .getCatalogTable()
        .getOptions()
        .forEach(
            (key, value) -> {
              boolean ofCatalog = key.startsWith(CATALOG_PREFIX);
              (ofCatalog ? catalog : own)
                  .put(key.substring(ofCatalog ? CATALOG_PREFIX.length() : 0), value);
            });
    return new RecordsTableSink(
        spec(context, DeclaredOptions.locate(own), DeclaredOptions.strict(own)),
        DeclaredOptions.pathIn(own).orElseThrow(),
        catalog.isEmpty() ? null : catalog);
  }

  /** Checks the declaration and describes it. */
  protected TableSpec spec(Context context) {
    Map<String, String> options = context.getCatalogTable().getOptions();
    TableRef table =
        CatalogedOptions.handle(
            DeclaredOptions.locate(options), List.of(options, context.getEnrichmentOptions()));
    TableSpec spec = spec(context, table);
    return UnityDeclaration.in(options).map(unity -> unity.complete(spec, Map.of())).orElse(spec);
  }

  private static TableSpec spec(Context context, TableRef table) {
    Map<String, String> typed = UnityDeclaration.strip(context.getCatalogTable().getOptions());
    if (typed.containsKey(DeclaredOptions.MANAGED_PATH)
        || !typed.keySet().stream()
            .allMatch(key -> DeclaredOptions.isOption(key) || key.startsWith("delta."))) {
      // CREATE TABLE LIKE copies all the properties of a catalog's table into the options.
      table
          .log()
          .latestIfExists()
          .ifPresent(latest -> withoutProperties(typed, latest.metadata().configuration()));
    }
    return spec(context, table, DeclaredOptions.strict(typed));
  }

  protected static TableSpec spec(Context context, TableRef table, DeclaredOptions declared) {
    return spec(
        context,
        table,
        declared,
        purpose -> {
          // Flink leaves it to the connector to enter the name, which only our own catalog allows.
          throw new DeltaException(
              "Cannot create "
                  + table
                  + " atomically outside a Delta catalog. Use one, or SET"
                  + " 'table.rtas-ctas.atomicity-enabled' = 'false'.");
        });
  }

  protected static TableSpec spec(
      Context context,
      TableRef table,
      DeclaredOptions declared,
      Function<StagingPurpose, Staging> beforeStaging) {
    ResolvedCatalogTable declaration = context.getCatalogTable();
    if (declaration.getResolvedSchema().getColumnCount() == 0) {
      throw new DeltaException(
          "The table "
              + context.getObjectIdentifier().asSummaryString()
              + " declares no columns. List them, or let a Delta catalog take them from the log:"
              + " delta.`"
              + table
              + "`.");
    }
    if (declaration.getDistribution().isPresent()) {
      throw new DeltaException(
          "Delta tables such as " + table + " have no buckets. Leave out DISTRIBUTED.");
    }
    return new TableSpec(
        table,
        ExpiryConsent.ofStatement(declared.options(), context.getEnrichmentOptions()),
        declaration.getResolvedSchema(),
        declaration.getPartitionKeys(),
        declaration.getComment(),
        declared.properties(),
        Session.of(context.getConfiguration()).zone(),
        beforeStaging);
  }

  /** Takes out of the options those entries that only repeat a property that the table has. */
  protected static void withoutProperties(Map<String, String> typed, Map<String, String> stored) {
    typed
        .entrySet()
        .removeIf(
            entry ->
                !DeclaredOptions.isOption(entry.getKey())
                    && entry.getValue().equals(stored.get(entry.getKey())));
  }
}
