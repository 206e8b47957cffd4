package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import java.util.List;
import org.apache.flink.table.catalog.AbstractCatalog;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;

/**
 * The parts of Flink's catalog that have no place in a Delta warehouse: stored functions,
 * partitions as objects of their own, and stored statistics, which the source reports from the log.
 *
 * <p>Flink 2.0's SQL gateway casts every catalog to {@link AbstractCatalog}.
 */
public abstract class MinimalCatalog extends AbstractCatalog {
  final String name;

  protected MinimalCatalog(String name, String defaultDatabase) {
    super(name, defaultDatabase);
    this.name = name;
  }

  @Override
  public void close() {}

  @Override
  public List<String> listFunctions(String database) {
    return List.of();
  }

  @Override
  public CatalogFunction getFunction(ObjectPath function) throws FunctionNotExistException {
    throw new FunctionNotExistException(name, function);
  }

  @Override
  public boolean functionExists(ObjectPath function) {
    return false;
  }

  @Override
  public void createFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfExists) {
    throw new DeltaException(
        "The Delta catalog " + name + " stores no functions. Use CREATE TEMPORARY FUNCTION.");
  }

  @Override
  public void alterFunction(ObjectPath path, CatalogFunction function, boolean ignoreIfNotExists)
      throws FunctionNotExistException {
    dropFunction(path, ignoreIfNotExists);
  }

  @Override
  public void dropFunction(ObjectPath path, boolean ignoreIfNotExists)
      throws FunctionNotExistException {
    if (!ignoreIfNotExists) {
      throw new FunctionNotExistException(name, path);
    }
  }

  @Override
  public List<CatalogPartitionSpec> listPartitionsByFilter(
      ObjectPath table, List<Expression> filters) {
    // This type tells the planner to filter the whole list itself.
    throw new UnsupportedOperationException("Partitions are not listed by filter.");
  }

  @Override
  public void createPartition(
      ObjectPath table, CatalogPartitionSpec spec, CatalogPartition partition, boolean ignore) {
    throw partitionsFollowRows(table, "INSERT rows into it");
  }

  @Override
  public void dropPartition(ObjectPath table, CatalogPartitionSpec spec, boolean ignore) {
    throw partitionsFollowRows(table, "use DELETE FROM with a condition on the partition columns");
  }

  @Override
  public void alterPartition(
      ObjectPath table, CatalogPartitionSpec spec, CatalogPartition partition, boolean ignore) {
    throw partitionsFollowRows(table, "set properties on the table");
  }

  @Override
  public CatalogTableStatistics getTableStatistics(ObjectPath table) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getTableColumnStatistics(ObjectPath table) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public CatalogTableStatistics getPartitionStatistics(
      ObjectPath table, CatalogPartitionSpec spec) {
    return CatalogTableStatistics.UNKNOWN;
  }

  @Override
  public CatalogColumnStatistics getPartitionColumnStatistics(
      ObjectPath table, CatalogPartitionSpec spec) {
    return CatalogColumnStatistics.UNKNOWN;
  }

  @Override
  public void alterTableStatistics(
      ObjectPath table, CatalogTableStatistics statistics, boolean ignore) {
    throw statisticsAreInTheLog(table);
  }

  @Override
  public void alterTableColumnStatistics(
      ObjectPath table, CatalogColumnStatistics statistics, boolean ignore) {
    throw statisticsAreInTheLog(table);
  }

  @Override
  public void alterPartitionStatistics(
      ObjectPath table,
      CatalogPartitionSpec spec,
      CatalogTableStatistics statistics,
      boolean ignore) {
    throw statisticsAreInTheLog(table);
  }

  @Override
  public void alterPartitionColumnStatistics(
      ObjectPath table,
      CatalogPartitionSpec spec,
      CatalogColumnStatistics statistics,
      boolean ignore) {
    throw statisticsAreInTheLog(table);
  }

  private static DeltaException partitionsFollowRows(ObjectPath table, String remedy) {
    return new DeltaException(
        "A partition of " + table + " exists only through its rows. Instead, " + remedy + ".");
  }

  private static DeltaException statisticsAreInTheLog(ObjectPath table) {
    return new DeltaException(
        "There is no need to analyze " + table + ": a Delta table has its statistics in its log.");
  }
}
