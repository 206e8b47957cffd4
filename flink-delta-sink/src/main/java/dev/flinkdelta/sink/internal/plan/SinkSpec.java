package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.TableProperty;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.io.Serializable;
import java.time.ZoneId;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;

/**
 * What a user asked of a sink, from SQL or from the builder.
 *
 * @param table the table, or with routing the folder of the tables
 * @param options those of {@code DeltaOptions}, which hold no secrets
 * @param definition what an absent table is created as; records bring their own columns
 * @param zone the time zone of constraints, generated columns and conditions
 */
public record SinkSpec(
    TableRef table, Configuration options, Metadata definition, WriteMode mode, ZoneId zone)
    implements Serializable {

  /** Returns a property that only tunes writing, for which the job's value beats the table's. */
  public <T> T tuning(TableProperty<T> property, Metadata table) {
    return property.get(property.isSet(definition) ? definition : table);
  }

  /** Returns a table's metadata with the codec that this job writes. It is not for committing. */
  public Metadata withCodec(Metadata table) {
    return table.withProperty(TableProperties.CODEC.key(), tuning(TableProperties.CODEC, table));
  }

  public long targetFileSize(Metadata table) {
    return options
        .getOptional(DeltaOptions.SINK_TARGET_FILE_SIZE)
        .map(MemorySize::getBytes)
        .orElseGet(() -> tuning(TableProperties.TARGET_FILE_SIZE, table));
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
