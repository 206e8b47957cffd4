package dev.flinkdelta.table.internal.option;

import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an upgrade from dropping data. Release 0.1.0 stored {@code partition.expiration-time} like
 * any property of the user's, and ignored it. So it counts only where a later release stored it,
 * which is under the prefix of options.
 */
public final class ExpiryConsent {
  private static final Logger LOG = LoggerFactory.getLogger(ExpiryConsent.class);

  /** The option's name, which is also that of the property which 0.1.0 stored. */
  public static final String KEY = TimeOptions.EXPIRATION_TIME.key();

  private static final String STORED = DeltaOptions.STORED_PREFIX + KEY;

  private ExpiryConsent() {}

  /** Returns a declaration's options as a catalog stores them. */
  public static Map<String, String> store(Map<String, String> options) {
    Map<String, String> stored = new TreeMap<>(options);
    stored.compute(STORED, (key, old) -> options.get(KEY));
    stored.remove(KEY);
    return stored;
  }

  /** Returns the options of a stored declaration. */
  public static Map<String, String> load(Map<String, String> stored) {
    Map<String, String> options = new TreeMap<>(stored);
    options.keySet().removeIf(key -> key.equalsIgnoreCase(KEY) || key.equals(STORED));
    options.compute(KEY, (key, old) -> stored.get(STORED));
    return options;
  }

  /**
   * Returns the options of a statement. A compiled plan repeats the table's properties among them,
   * so there the option counts only if the table has it today.
   *
   * @param inCatalog the table's options today if the statement is a compiled plan, or else none
   */
  public static Map<String, String> ofStatement(
      Map<String, String> options, Map<String, String> inCatalog) {
    if (inCatalog.isEmpty() || inCatalog.containsKey(KEY) || !options.containsKey(KEY)) {
      return options;
    }
    LOG.warn("The compiled plan's '{}' has no effect until ALTER TABLE sets it on the table.", KEY);
    Map<String, String> kept = new TreeMap<>(options);
    kept.remove(KEY);
    return kept;
  }
}
