package dev.flinkdelta.table.internal.option;

import dev.flinkdelta.rows.internal.options.ConsumerOptions;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import dev.flinkdelta.rows.internal.options.TimeOptions;
import dev.flinkdelta.rows.internal.options.ValidatedOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps an upgrade from dropping data. Release 0.1.0 stored {@code partition.expiration-time} like
 * any property of the user's, and ignored it. So it counts only where a later release stored it,
 * which is under the prefix of options. So does {@code consumer-id}, which would make a stream skip
 * rows.
 */
public final class ExpiryConsent {
  private static final Logger LOG = LoggerFactory.getLogger(ExpiryConsent.class);

  /** The option's name, which is also that of the property which 0.1.0 stored. */
  public static final String KEY = TimeOptions.EXPIRATION_TIME.key();

  /** The property that holds the option. */
  public static final String STORED = DeltaOptions.STORED_PREFIX + KEY;

  private static final Set<String> SETTINGS =
      Set.of(KEY, TimeOptions.TIME_PATTERN.key(), TimeOptions.TIME_FORMAT.key());

  private static final List<String> ONCE_IGNORED = List.of(KEY, ConsumerOptions.CONSUMER_ID.key());

  private ExpiryConsent() {}

  /** Returns a declaration's options as a catalog stores them. */
  public static Map<String, String> store(Map<String, String> options) {
    Map<String, String> stored = new TreeMap<>(options);
    for (String name : ONCE_IGNORED) {
      stored.compute(DeltaOptions.STORED_PREFIX + name, (key, old) -> options.get(name));
      stored.remove(name);
    }
    return stored;
  }

  /** Returns the options of a stored declaration. */
  public static Map<String, String> load(Map<String, String> stored) {
    Map<String, String> options = new TreeMap<>(stored);
    for (String name : ONCE_IGNORED) {
      String prefixed = DeltaOptions.STORED_PREFIX + name;
      options.keySet().removeIf(key -> key.equalsIgnoreCase(name) || key.equals(prefixed));
      options.compute(name, (key, old) -> stored.get(prefixed));
    }
    return options;
  }

  /**
   * Returns the options of a statement. A compiled plan repeats the table's properties among them,
   * as they were when it was compiled. So it expires only what the table would expire today.
   *
   * @param inCatalog the table's options today if the statement is a compiled plan, or else none
   */
  public static Map<String, String> ofStatement(
      Map<String, String> options, Map<String, String> inCatalog) {
    if (inCatalog.isEmpty() || !options.containsKey(KEY)) {
      return options;
    }
    Map<String, String> today = new TreeMap<>();
    inCatalog.forEach((key, value) -> setting(key).ifPresent(name -> today.put(name, value)));
    Map<String, String> kept = new TreeMap<>(options);
    if (today.containsKey(KEY)) {
      kept.keySet().removeIf(key -> setting(key).isPresent());
      kept.putAll(today);
    } else {
      LOG.warn(
          "The compiled plan's '{}' has no effect until ALTER TABLE sets it on the table.", KEY);
      kept.remove(KEY);
    }
    return kept;
  }

  /** Returns the proper name of an option that decides what expires, given any of its names. */
  private static Optional<String> setting(String key) {
    return ValidatedOptions.find(key).map(option -> option.key()).filter(SETTINGS::contains);
  }
}
