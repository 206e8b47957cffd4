package dev.flinkdelta.sink.internal.plan;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.sink.internal.state.WriteMode;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads from the options what an overwrite replaces. */
public final class WriteModes {
  private static final Logger LOG = LoggerFactory.getLogger(WriteModes.class);

  private WriteModes() {}

  /** Returns the names of the given options that only an overwrite acts on. */
  public static List<String> forOverwritesOnly(ReadableConfig options) {
    return Stream.<ConfigOption<?>>of(
            DeltaOptions.REPLACE_WHERE,
            DeltaOptions.OVERWRITE_SCHEMA,
            DeltaOptions.PARTITION_OVERWRITE_MODE)
        .filter(option -> !Objects.equals(options.get(option), option.defaultValue()))
        .map(ConfigOption::key)
        .toList();
  }

  /** Only warns of options for overwrites, since one declaration may serve both kinds of write. */
  public static WriteMode append(TableRef table, ReadableConfig options) {
    List<String> idle = forOverwritesOnly(options);
    if (!idle.isEmpty()) {
      LOG.warn("This job appends to {}, so {} replace nothing. An overwrite would.", table, idle);
    }
    return WriteMode.APPEND;
  }

  /**
   * Returns what an overwrite replaces.
   *
   * @param partition the values of a PARTITION clause, as {@link WriteMode} spells them
   * @param now what the condition's clock functions give, in every task and in the commit
   */
  public static WriteMode overwrite(
      TableRef table, ReadableConfig options, Map<String, String> partition, ZonedDateTime now) {
    String condition =
        options
            .getOptional(DeltaOptions.REPLACE_WHERE)
            .map(text -> SparkExpression.at(text, now.toInstant(), now.getZone()))
            .orElse(null);
    boolean dynamic =
        options.get(DeltaOptions.PARTITION_OVERWRITE_MODE)
            == DeltaOptions.PartitionOverwriteMode.DYNAMIC;
    if (condition != null && (dynamic || !partition.isEmpty())) {
      throw new DeltaException(
          "Cannot overwrite %s: both 'replaceWhere' and %s say what to replace. Keep one."
              .formatted(table, dynamic ? "'partitionOverwriteMode'" : "the PARTITION clause"));
    } else if (options.get(DeltaOptions.OVERWRITE_SCHEMA)
        && (condition != null || dynamic || !partition.isEmpty())) {
      throw new DeltaException(
          "Cannot overwrite a part of %s with 'overwriteSchema', because the other rows keep the old schema. Overwrite all of it, or use 'mergeSchema'."
              .formatted(table));
    }
    return new WriteMode(
        dynamic ? WriteMode.Kind.OVERWRITE_DYNAMIC : WriteMode.Kind.OVERWRITE,
        partition,
        condition);
  }
}
