package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.Staging;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.option.SelfCheckingFactory;
import dev.flinkdelta.table.internal.session.FlinkTables;
import dev.flinkdelta.table.internal.session.Session;
import dev.flinkdelta.table.internal.source.DeltaTableSource;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** The connector {@code 'connector' = 'delta-sharing'}. */
public final class SharedTableFactory extends SelfCheckingFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  /** A catalog's {@code fs.*} options, which its tables do not show. */
  private final Map<String, String> fsOptions;

  public SharedTableFactory() {
    this(Map.of());
  }

  SharedTableFactory(Map<String, String> fsOptions) {
    this.fsOptions = fsOptions;
  }

  @Override
  public String factoryIdentifier() {
    return FlinkTables.SHARING_CONNECTOR;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    ResolvedCatalogTable declaration = context.getCatalogTable();
    Map<String, String> typed = new HashMap<>(fsOptions);
    typed.putAll(declaration.getOptions());
    SharingOptions options = SharingOptions.ofTable(typed);
    SharedName name = options.table();
    if (declaration.getResolvedSchema().getColumnCount() == 0) {
      throw new DeltaException(
          "The table "
              + context.getObjectIdentifier().asSummaryString()
              + " declares no columns. List them, or let a catalog of 'type' = 'delta-sharing' take"
              + " them from the server.");
    }
    Connection connection = options.connect();
    Session session = Session.of(context.getConfiguration());
    TableSpec table =
        new TableSpec(
            name.on(connection.profile()),
            options.readOptions(),
            declaration.getResolvedSchema(),
            declaration.getPartitionKeys(),
            declaration.getComment(),
            Map.of(),
            session.zone(),
            purpose -> Staging.NOTHING_LEFT);
    return new DeltaTableSource(
            table, session.isStreaming(), read -> SharedTable.open(connection, name, read))
        .withLookupShuffle();
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    throw new DeltaException(
        "Cannot write to "
            + context.getObjectIdentifier().asSummaryString()
            + ": a shared table can only be read. Copy it into a table of your own first.");
  }
}
