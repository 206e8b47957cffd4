package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import java.util.Map;
import java.util.TreeMap;

/**
 * The place of a managed table that is yet to be created.
 *
 * @param table the handle through which version 0 is committed, and read until it is registered
 * @param properties what version 0 must have; {@code delta.feature.*} entries ask for features
 */
public record Reservation(TableRef table, Map<String, String> properties) {
  /** Returns a new table's properties with the required ones, which they must not contradict. */
  public static Map<String, String> complete(
      Object name, Map<String, String> typed, Map<String, String> required) {
    Map<String, String> all = new TreeMap<>(typed);
    required.forEach(
        (key, value) -> {
          String other = all.put(key, value);
          if (other != null && !other.equalsIgnoreCase(value)) {
            throw new DeltaException(
                "Cannot create %s: its catalog requires '%s' = '%s'. Leave that property out."
                    .formatted(name, key, value));
          }
        });
    return all;
  }
}
