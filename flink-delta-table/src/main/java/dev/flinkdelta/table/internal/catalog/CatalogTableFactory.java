package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.factory.DeltaTableFactory;
import dev.flinkdelta.table.internal.option.DeclaredOptions;
import dev.flinkdelta.table.internal.session.CatalogedTable;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.sink.DeltaTableSink;
import dev.flinkdelta.table.internal.source.DeltaTableSource;
import dev.flinkdelta.table.internal.system.SystemTableSource;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging.StagingPurpose;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.FactoryUtil;

/** Makes the sources and sinks of all tables of a Delta catalog, whatever their connector. */
final class CatalogTableFactory extends DeltaTableFactory {
  private final NameResolver names;
  private final TableCreator creator;
  private final MaterializedTables materialized;

  CatalogTableFactory(NameResolver names, TableCreator creator, MaterializedTables materialized) {
    this.names = names;
    this.creator = creator;
    this.materialized = materialized;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context given) {
    Context context = MaterializedContext.forRead(given, materialized);
    if (context.getCatalogTable().getOrigin() instanceof CatalogedTable table
        && table.systemTable() != null
        && table.snapshot() != null) {
      if (!spec(context).options().isEmpty()) {
        throw new DeltaException(
            "A system table takes no options. For an earlier version, write `t@v3$files`.");
      }
      return new SystemTableSource(table.ref(), table.snapshot().version(), table.systemTable());
    }
    Map<String, String> options = context.getCatalogTable().getOptions();
    if (isSuffixedNameOfACompiledPlan(context)) {
      TableRef located = DeclaredOptions.locate(options);
      ObjectPath name = context.getObjectIdentifier().toObjectPath();
      String base = SuffixedName.parse(name.getObjectName()).base();
      TableRef table =
          names
              .find(new ObjectPath(CutName.without(name.getDatabaseName()), base))
              .map(ResolvedName::table)
              .filter(found -> found.root().equals(located.root()))
              .orElseGet(() -> names.locate(located.root()))
              .withFsOptions(located.fsOptions());
      return DeltaTableSource.open(
          spec(context, table, DeclaredOptions.withOwnProperties(options)),
          context.getConfiguration());
    }
    if (NameResolver.isDelta(options)) {
      DynamicTableSource source = super.createDynamicTableSource(context);
      if (source instanceof DeltaTableSource delta
          && context.getCatalogTable().getOrigin() instanceof CatalogedTable table) {
        delta.onPlanning(() -> table.whenPlanned().accept(Session.of(context.getConfiguration())));
      }
      return source;
    }
    return FactoryUtil.createDynamicTableSource(
        null,
        context.getObjectIdentifier(),
        context.getCatalogTable(),
        context.getEnrichmentOptions(),
        context.getConfiguration(),
        context.getClassLoader(),
        context.isTemporary());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context given) {
    Context context = MaterializedContext.forWrite(given, materialized);
    if (context.getCatalogTable().getOrigin() instanceof CatalogedTable table) {
      if (table.isReadOnly()) {
        throw new DeltaException(
            context.getObjectIdentifier().asSummaryString()
                + " can only be read. Write to the table itself.");
      }
      return super.createDynamicTableSink(context);
    }
    String mark = context.getCatalogTable().getOptions().get(QueryTargets.MARK);
    if (mark != null) {
      return targetOfQuery(context, mark.equals(QueryTargets.REPLACE));
    }
    if (NameResolver.isDelta(context.getCatalogTable().getOptions())) {
      return super.createDynamicTableSink(context);
    }
    return FactoryUtil.createDynamicTableSink(
        null,
        context.getObjectIdentifier(),
        context.getCatalogTable(),
        context.getEnrichmentOptions(),
        context.getConfiguration(),
        context.getClassLoader(),
        context.isTemporary());
  }

  @Override
  protected TableSpec spec(Context context) {
    Map<String, String> typed = new HashMap<>(context.getCatalogTable().getOptions());
    if (!(context.getCatalogTable().getOrigin() instanceof CatalogedTable table)) {
      // Not from getTable, so the target of a CREATE or REPLACE TABLE AS.
      ObjectPath name = withoutFilled(context.getObjectIdentifier().toObjectPath());
      ResolvedCatalogTable declaration = withoutMark(context);
      DeclaredOptions declared = DeclaredOptions.of(declaration);
      NewTable target = creator.target(name, declared, names.find(name).orElse(null));
      Map<String, String> properties = StoredOptions.properties(target.complete(declared));
      return spec(
          context,
          target.table(),
          new DeclaredOptions(declared.path(), declared.options(), properties, Map.of()),
          purpose -> creator.stage(target, declaration, declared, purpose));
    }
    if (table.snapshot() != null) {
      withoutProperties(typed, table.snapshot().metadata().configuration());
    }
    DeclaredOptions declared =
        table.followsLog()
            ? DeclaredOptions.strict(typed)
            : DeclaredOptions.of(context.getCatalogTable().copy(typed));
    // A hint may lead to another table.
    TableRef ref = declared.path() == null ? table.ref() : table.ref().at(declared.path());
    return spec(context, ref.withFsOptions(declared.fsOptions()), declared);
  }

  /** Returns the sink that does what {@link QueryTargets} has postponed. */
  private DynamicTableSink targetOfQuery(Context context, boolean replaces) {
    DeltaTableSink sink = (DeltaTableSink) super.createDynamicTableSink(context);
    if (replaces) {
      // The table's log exists, so a name that is new need not wait for the job.
      sink.stage(StagingPurpose.CREATE_OR_REPLACE_TABLE_AS).commit();
    } else {
      ObjectPath name = context.getObjectIdentifier().toObjectPath();
      sink.createWhenPlanned(
          () -> {
            if (!creator.create(name, withoutMark(context))) {
              throw new DeltaException(name + " has just been created by another statement.");
            }
            return names.find(name).map(ResolvedName::table).orElseThrow();
          });
    }
    return sink;
  }

  /** A compiled plan comes back with the name that its INSERT was given. */
  private ObjectPath withoutFilled(ObjectPath name) {
    SuffixedName parsed = SuffixedName.parse(name.getObjectName());
    ObjectPath base = new ObjectPath(name.getDatabaseName(), parsed.base());
    boolean fills = SuffixedName.FILLED.equals(parsed.facet()) && parsed.version() == null;
    return fills && names.find(base).isPresent() ? base : name;
  }

  private static ResolvedCatalogTable withoutMark(Context context) {
    Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
    options.remove(QueryTargets.MARK);
    return context.getCatalogTable().copy(options);
  }

  /** A plan keeps only the declaration, whose options say all that the name's suffix did. */
  private static boolean isSuffixedNameOfACompiledPlan(Context context) {
    return !(context.getCatalogTable().getOrigin() instanceof CatalogedTable)
        && (!SuffixedName.parse(context.getObjectIdentifier().getObjectName()).isPlain()
            || CutName.parse(context.getObjectIdentifier().getDatabaseName()).isPresent());
  }
}
