package dev.flinkdelta.cli.internal.session;

import dev.flinkdelta.cli.internal.cluster.EmbeddedCluster;
import java.io.IOException;
import java.net.URL;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.internal.StreamTableEnvironmentImpl;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.FunctionCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalogStore;
import org.apache.flink.table.delegation.Executor;
import org.apache.flink.table.factories.PlannerFactoryUtil;
import org.apache.flink.table.module.ModuleManager;
import org.apache.flink.table.resource.ResourceManager;
import org.apache.flink.util.FlinkUserCodeClassLoaders;
import org.apache.flink.util.MutableURLClassLoader;

/**
 * Makes table environments that share their catalogs, temporary objects, functions and jars.
 *
 * <p>An environment's runtime mode is fixed and its job settings stick, so SET and RESET need a new
 * one. Flink has no public way to carry the rest over; the command can use the internal one because
 * it brings its own Flink.
 */
final class Environments implements AutoCloseable {
  private static final String BUILT_IN_CATALOG = "default_catalog";

  private final EmbeddedCluster cluster;
  private final TableConfig config = TableConfig.getDefault();
  private final ModuleManager modules = new ModuleManager();
  private final MutableURLClassLoader classLoader;
  private final ResourceManager resources;
  private final CatalogManager catalogs;
  private final FunctionCatalog functions;

  Environments(EmbeddedCluster cluster) {
    this.cluster = cluster;
    Configuration empty = new Configuration();
    classLoader =
        FlinkUserCodeClassLoaders.create(new URL[0], Environments.class.getClassLoader(), empty);
    resources = new ResourceManager(empty, classLoader);
    catalogs =
        CatalogManager.newBuilder()
            .classLoader(classLoader)
            .config(config)
            .defaultCatalog(
                BUILT_IN_CATALOG, new GenericInMemoryCatalog(BUILT_IN_CATALOG, "default_database"))
            .catalogStoreHolder(
                CatalogStoreHolder.newBuilder()
                    .catalogStore(new GenericInMemoryCatalogStore())
                    .config(config)
                    .classloader(classLoader)
                    .build())
            .build();
    functions = new FunctionCatalog(config, resources, catalogs, modules);
  }

  /** Returns an environment with exactly these settings. Earlier ones must not be used again. */
  TableEnvironment create(Configuration settings) {
    config.getConfiguration().keySet().forEach(config.getConfiguration()::removeKey);
    config.addConfiguration(settings);
    StreamExecutionEnvironment jobs = cluster.environment(settings, classLoader);
    Executor executor = StreamTableEnvironmentImpl.lookupExecutor(classLoader, jobs);
    config.setRootConfiguration(executor.getConfiguration());
    return new StreamTableEnvironmentImpl(
        catalogs,
        modules,
        resources,
        functions,
        config,
        jobs,
        PlannerFactoryUtil.createPlanner(
            executor, config, classLoader, modules, catalogs, functions),
        executor,
        settings.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.STREAMING);
  }

  @Override
  public void close() throws IOException {
    catalogs.close();
    resources.close();
  }
}
