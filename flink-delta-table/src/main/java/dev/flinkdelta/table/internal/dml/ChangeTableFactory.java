package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.TableSpec;
import dev.flinkdelta.table.internal.change.ChangeLayout;
import dev.flinkdelta.table.internal.change.Operation;
import dev.flinkdelta.table.internal.option.SelfCheckingFactory;
import dev.flinkdelta.table.internal.source.DeltaTableSource;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.jspecify.annotations.Nullable;

/**
 * The connector of the temporary tables through which a parsed statement reads and changes its
 * target. Flink passes only text to a connector, so the statement waits here while it is planned.
 */
public final class ChangeTableFactory extends SelfCheckingFactory
    implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  private static final String IDENTIFIER = "delta-internal";
  private static final String KEY = "statement";
  private static final Map<String, Planned> PLANNED = new ConcurrentHashMap<>();

  /** A statement; one that Flink plans as a DELETE has no layout yet. */
  record Planned(TableSpec table, Operation operation, @Nullable ChangeLayout layout) {}

  /**
   * Gives an action the descriptor of a temporary table that leads to the statement. It is valid
   * only during the action.
   */
  static <T> T with(Planned statement, Function<TableDescriptor.Builder, T> action) {
    String id = UUID.randomUUID().toString();
    PLANNED.put(id, statement);
    try {
      return action.apply(TableDescriptor.forConnector(IDENTIFIER).option(KEY, id));
    } finally {
      PLANNED.remove(id);
    }
  }

  @Override
  public String factoryIdentifier() {
    return IDENTIFIER;
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return DeltaTableSource.open(find(context).table(), context.getConfiguration());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    Planned statement = find(context);
    return new ChangeSink(statement.table(), statement.operation(), statement.layout());
  }

  private static Planned find(Context context) {
    Planned statement = PLANNED.get(context.getCatalogTable().getOptions().getOrDefault(KEY, ""));
    if (statement == null) {
      throw new DeltaException("'" + IDENTIFIER + "' is not for use in DDL. Use 'delta'.");
    }
    return statement;
  }
}
