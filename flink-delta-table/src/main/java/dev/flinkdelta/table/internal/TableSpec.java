package dev.flinkdelta.table.internal;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.table.internal.definition.TableDefinitions;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging.StagingPurpose;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * One use of a table in a statement, as the factory hands it to the source and the sink.
 *
 * @param table where the table is; only this holds the {@code fs.*} options
 * @param options the connector's options with hints applied, checked, and under their usual keys
 * @param properties the table properties, such as {@code delta.*}, that the declaration asks for
 * @param zone the session's time zone
 * @param beforeStaging tells the catalog that a job is about to create or replace the table
 */
public record TableSpec(
    TableRef table,
    Map<String, String> options,
    ResolvedSchema schema,
    List<String> partitionKeys,
    @Nullable String comment,
    Map<String, String> properties,
    ZoneId zone,
    Function<StagingPurpose, Staging> beforeStaging) {

  /** Returns the declared columns that are stored: neither computed nor metadata. */
  public RowType physicalType() {
    return (RowType) schema.toPhysicalRowDataType().getLogicalType();
  }

  /** Returns the columns of the primary key, which are none if no key is declared. */
  public List<String> primaryKey() {
    return schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
  }

  /** Returns the metadata to create or replace the table with, under a new id. */
  public Metadata definition() {
    return TableDefinitions.toMetadata(schema, partitionKeys, comment, properties);
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
