package dev.flinkdelta.sharing.internal.server.config;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.StructType;
import java.time.ZoneOffset;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A shared table.
 *
 * @param place the file and line of its location or its name in the catalog
 * @param auxiliaryLocations other folders from which its files may be served
 */
public record TableConfig(
    Name name,
    String place,
    TableSource origin,
    List<Location> auxiliaryLocations,
    boolean historyShared,
    long startVersion,
    @Nullable Filter partitionFilter,
    @Nullable View view) {

  /** Returns the table as the last request found it. */
  public TableRef source() {
    return origin.last();
  }

  /** The share, schema and table name under which recipients see a table. */
  public record Name(String share, String schema, String table, @Nullable String id) {
    @Override
    public String toString() {
      return share + "." + schema + "." + table;
    }
  }

  /** A condition in Spark SQL, with its file and line. */
  public record Filter(String sql, String place) {
    public SparkExpression compile(StructType schema) {
      try {
        return SparkExpression.condition(sql, schema, ZoneOffset.UTC);
      } catch (DeltaException e) {
        throw new DeltaException(place + ": " + e.getMessage(), e);
      }
    }
  }

  /**
   * Some rows and columns of a table.
   *
   * @param place the file and line of its columns
   * @param columns empty for all
   * @param location the folder under which its copy is kept
   */
  public record View(
      String place, @Nullable Filter rowFilter, List<String> columns, Location location) {}
}
