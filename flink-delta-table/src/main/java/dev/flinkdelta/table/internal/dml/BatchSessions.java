package dev.flinkdelta.table.internal.dml;

import dev.flinkdelta.table.internal.session.Session;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.Catalog;

/** Finds a batch environment for a statement, since one that streams cannot be switched. */
public final class BatchSessions {
  private BatchSessions() {}

  /** Returns the environment itself, or a batch one with its catalogs but no temporary objects. */
  static TableEnvironment of(TableEnvironment env) {
    if (env.getConfig().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      return env;
    }
    Map<String, Catalog> catalogs =
        Arrays.stream(env.listCatalogs())
            .collect(Collectors.toMap(name -> name, name -> env.getCatalog(name).orElseThrow()));
    TableEnvironment batch = with(Session.of(env), catalogs, env.getCurrentCatalog());
    batch.useDatabase(env.getCurrentDatabase());
    return batch;
  }

  /** Returns a new batch environment that has these catalogs. */
  @SuppressWarnings("deprecation") // Its successor cannot take a catalog that exists already.
  public static TableEnvironment with(
      Session session, Map<String, Catalog> catalogs, String current) {
    Configuration config = Configuration.fromMap(session.config().toMap());
    config.set(TableConfigOptions.TABLE_CATALOG_NAME, "delta_batch");
    TableEnvironment batch = Session.of(config).batchTableEnvironment();
    catalogs.forEach(batch::registerCatalog);
    batch.useCatalog(current);
    return batch;
  }
}
