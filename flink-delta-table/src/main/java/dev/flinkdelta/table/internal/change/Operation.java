package dev.flinkdelta.table.internal.change;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/**
 * A statement as the history will show it.
 *
 * @param name UPDATE, DELETE or MERGE
 * @param metrics those that are known before the job runs
 * @param commitId drawn before the job starts, so that a retried task knows its own commit
 */
public record Operation(
    String name,
    Map<String, String> parameters,
    Map<String, Long> metrics,
    String commitId,
    long startMillis)
    implements Serializable {
  public Operation(String name, Map<String, String> parameters, Map<String, Long> metrics) {
    this(name, parameters, metrics, UUID.randomUUID().toString(), System.currentTimeMillis());
  }

  public static Operation of(String name, @Nullable String condition) {
    return new Operation(name, Map.of("predicate", predicate(condition)), Map.of());
  }

  /** Spells a condition as Spark's history does: a JSON list. */
  public static String predicate(@Nullable String condition) {
    var list = Json.object().putArray("predicate");
    return Json.write(condition == null ? list : list.add(condition));
  }

  /** Refuses a table in which rows cannot be changed or deleted. */
  public void checkMayRemoveRows(Snapshot snapshot) {
    if (TableProperties.APPEND_ONLY.get(snapshot.metadata())) {
      throw refuse(
          snapshot.table(), "it is append-only. Set 'delta.appendOnly' = 'false' to allow that.");
    }
  }

  public DeltaException refuse(TableRef table, String causeAndRemedy) {
    return new DeltaException("Cannot run " + name + " on " + table + ": " + causeAndRemedy);
  }

  Transaction begin(Snapshot read, ReadableConfig options, Map<String, Long> counted) {
    Map<String, Long> all = new HashMap<>(metrics);
    all.putAll(counted);
    all.put("executionTimeMs", Math.max(0, System.currentTimeMillis() - startMillis));
    Transaction txn =
        Transaction.on(read)
            .commitId(commitId)
            .operation(name, parameters)
            .metrics(all)
            .isolation(options.get(DeltaOptions.SINK_ISOLATION_LEVEL))
            .retries(DeltaOptions.retryPolicy(options))
            .userMetadata(options.getOptional(DeltaOptions.USER_METADATA).orElse(null));
    return TableProperties.ROW_TRACKING.get(read.metadata())
        ? txn.tag("delta.rowTracking.preserved", "true")
        : txn;
  }
}
