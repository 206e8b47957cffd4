package dev.flinkdelta.rows.internal.options;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.rows.internal.merge.MergeProperties;
import java.io.Serializable;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.FallbackKey;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;

/**
 * What a user set, checked and sorted by kind.
 *
 * @param config the options that {@link DeltaOptions} declares
 * @param tableProperties the {@code delta.*} keys, those of merge engines, and that of Bloom
 *     filters
 * @param fsOptions the {@code fs.*} keys, which hold secrets
 */
public record ValidatedOptions(
    Configuration config, Map<String, String> tableProperties, Map<String, String> fsOptions)
    implements Serializable {
  private static final Set<ConfigOption<?>> MAY_BE_ZERO =
      Set.of(
          TimeOptions.COMMIT_DELAY,
          DeltaOptions.VERSION_AS_OF,
          DeltaOptions.ENDING_VERSION,
          DeltaOptions.COMMIT_MAX_RETRIES,
          DeltaOptions.STATEMENT_MAX_RERUNS);

  /** Checks names and values. As in Spark, the case of a name does not matter. */
  public static ValidatedOptions of(Map<String, String> typed) {
    Configuration config = new Configuration();
    Map<String, String> properties = new HashMap<>();
    Map<String, String> fsOptions = new HashMap<>();
    Map<String, String> seen = new HashMap<>();
    typed.forEach(
        (key, value) -> {
          if (key.startsWith("fs.")) {
            fsOptions.put(key, value);
          } else if (key.toLowerCase(Locale.ROOT).startsWith("delta.")
              || key.equalsIgnoreCase(TableProperties.BLOOM_FILTER_COLUMNS.key())) {
            properties.put(key, value);
          } else if (MergeProperties.isKey(key)) {
            MergeProperties.checkValue(key, value);
            properties.put(key, value);
          } else if (ForeignOptions.isHarmless(key)) {
            ForeignOptions.warn(key);
          } else if (!key.equals("connector")) {
            ConfigOption<?> option = find(key).orElseThrow(() -> unknown(key));
            String earlier = seen.put(option.key(), value);
            if (earlier != null && !earlier.equals(value)) {
              throw new DeltaException(
                  "The option '"
                      + option.key()
                      + "' is set twice, to '"
                      + earlier
                      + "' and '"
                      + value
                      + "'. Keep one.");
            }
            setChecked(config, option, value);
          }
        });
    return new ValidatedOptions(config, TableProperties.validate(properties), fsOptions);
  }

  /** Returns the declared option with this name or alias. */
  public static Optional<ConfigOption<?>> find(String key) {
    for (ConfigOption<?> option : DeltaOptions.all().keySet()) {
      if (option.key().equalsIgnoreCase(key)) {
        return Optional.of(option);
      }
      for (FallbackKey alias : option.fallbackKeys()) {
        if (alias.getKey().equalsIgnoreCase(key)) {
          return Optional.of(option);
        }
      }
    }
    return Optional.empty();
  }

  private static DeltaException unknown(String key) {
    List<String> names = DeltaOptions.all().keySet().stream().map(ConfigOption::key).toList();
    return new DeltaException(
        "Unknown option '"
            + key
            + "'. "
            + ForeignOptions.advice(key)
                .or(
                    () ->
                        MergeProperties.meantBy(key).map(meant -> "Did you mean '" + meant + "'?"))
                .or(() -> Spelling.suggest(key, names))
                .orElse("The manual's page on options lists them all."));
  }

  /** Stores an option's text, and returns the value that it stands for. */
  public static Object set(Configuration config, ConfigOption<?> option, String text) {
    config.setString(option.key(), text);
    try {
      return config.get(option);
    } catch (IllegalArgumentException e) {
      // Without the cause, so that this stays the root of the failure that users are shown.
      throw badValue(option, text, Objects.requireNonNullElse(e.getCause(), e).getMessage());
    }
  }

  public static DeltaException badValue(ConfigOption<?> option, String text, @Nullable String why) {
    return new DeltaException("The option '" + option.key() + "' cannot be '" + text + "'. " + why);
  }

  private static void setChecked(Configuration config, ConfigOption<?> option, String text) {
    Object value = set(config, option, text);
    long least = MAY_BE_ZERO.contains(option) ? 0 : 1;
    if ((value instanceof Number number && number.longValue() < least)
        || MemorySize.ZERO.equals(value)
        || (least > 0 && Duration.ZERO.equals(value))) {
      throw badValue(option, text, "It must be at least " + least + ".");
    }
  }

  @Override
  public String toString() {
    return config + " " + tableProperties;
  }
}
