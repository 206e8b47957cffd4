package dev.flinkdelta.table.internal.alter;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.StructType;
import java.time.ZoneOffset;

/** Keeps out CHECK constraints that we could not enforce, which would stop all our writes. */
public final class CheckConstraints {
  private CheckConstraints() {}

  public static void requireValid(Metadata metadata) {
    metadata
        .configuration()
        .forEach(
            (key, condition) -> {
              if (key.startsWith(TableProperties.CONSTRAINT_PREFIX)) {
                String name = key.substring(TableProperties.CONSTRAINT_PREFIX.length());
                requireValid(metadata.schema(), name, condition);
              }
            });
  }

  static void requireValid(StructType schema, String name, String condition) {
    try {
      SparkExpression.condition(condition, schema, ZoneOffset.UTC);
    } catch (DeltaException e) {
      throw new DeltaException("The constraint `" + name + "` cannot be used. " + e.getMessage());
    }
  }
}
