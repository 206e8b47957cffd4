package dev.flinkdelta.cdc.internal;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.sink.internal.mirror.ColumnTypes;
import java.util.EnumSet;
import java.util.Set;
import org.apache.flink.cdc.common.event.AddColumnEvent;
import org.apache.flink.cdc.common.event.AlterColumnTypeEvent;
import org.apache.flink.cdc.common.event.CreateTableEvent;
import org.apache.flink.cdc.common.event.SchemaChangeEvent;
import org.apache.flink.cdc.common.event.SchemaChangeEventType;
import org.apache.flink.cdc.common.exceptions.UnsupportedSchemaChangeEventException;
import org.apache.flink.cdc.common.schema.Column;
import org.apache.flink.cdc.common.sink.MetadataApplier;
import org.apache.flink.cdc.common.types.DataType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refuses the schema changes that a Delta table cannot follow, in the way that Flink CDC's {@code
 * try_evolve} understands. It changes no table. A change lands in the commit of its checkpoint,
 * together with its rows, so a job that is restored never finds a table ahead of it.
 */
final class SchemaChangeCheck implements MetadataApplier {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(SchemaChangeCheck.class);

  private final EnumSet<SchemaChangeEventType> accepted =
      EnumSet.allOf(SchemaChangeEventType.class);

  @Override
  public MetadataApplier setAcceptedSchemaEvolutionTypes(Set<SchemaChangeEventType> types) {
    accepted.clear();
    accepted.addAll(types);
    return this;
  }

  @Override
  public boolean acceptsSchemaEvolutionType(SchemaChangeEventType type) {
    return accepted.contains(type);
  }

  @Override
  public void applySchemaChange(SchemaChangeEvent event) {
    try {
      check(event);
    } catch (DeltaException e) {
      String refusal =
          "Cannot apply %s to %s. %s"
              .formatted(event.getType().getTag(), event.tableId(), e.getMessage());
      // The cause is the only part of Flink CDC's exception that reaches getMessage().
      throw new UnsupportedSchemaChangeEventException(event, refusal, new DeltaException(refusal));
    }
  }

  @Override
  public void close() {}

  private static void check(SchemaChangeEvent event) {
    if (event instanceof CreateTableEvent create) {
      for (Column column : create.getSchema().getColumns()) {
        TypeMapping.of(column.getType(), column.getName());
      }
    } else if (event instanceof AddColumnEvent add) {
      for (AddColumnEvent.ColumnWithPosition added : add.getAddedColumns()) {
        Column column = added.getAddColumn();
        TypeMapping.of(column.getType(), column.getName());
        if (column.getDefaultValueExpression() != null) {
          LOG.warn(
              "{} has a new column `{}` with a default. The log has no change for the rows that exist, so they are NULL there until they change.",
              event.tableId(),
              column.getName());
        }
      }
    } else if (event instanceof AlterColumnTypeEvent alter) {
      alter
          .getTypeMapping()
          .forEach(
              (column, type) -> checkType(column, alter.getOldTypeMapping().get(column), type));
    }
  }

  private static void checkType(String column, @Nullable DataType from, DataType to) {
    TypeMapping values = TypeMapping.of(to, column);
    if (from != null
        && ColumnTypes.holding(TypeMapping.of(from, column).type(), values.type()) == null) {
      throw new DeltaException(
          "Column `%s` cannot change from %s to %s without a rewrite. Cast it in a transform, or mirror the table anew."
              .formatted(column, from.asSummaryString(), to.asSummaryString()));
    }
  }
}
