package dev.flinkdelta.core.internal.action;

import dev.flinkdelta.core.DeltaException;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A {@code delta.*} table property with its default and its parser.
 *
 * @param formerKey what Spark also reads when the key is not set
 * @param onlyTunes whether the default may stand in for another engine's value that we cannot read
 */
public record TableProperty<T>(
    String key,
    @Nullable String formerKey,
    String defaultText,
    String expected,
    Function<String, T> parser,
    boolean onlyTunes) {

  public T get(Metadata metadata) {
    return get(metadata.configuration());
  }

  public T get(Map<String, String> configuration) {
    try {
      return parse(text(configuration));
    } catch (DeltaException e) {
      if (onlyTunes) {
        return parse(defaultText);
      }
      throw e;
    }
  }

  /** Returns the value as it is stored, or the default. */
  public String text(Map<String, String> configuration) {
    String unset =
        formerKey == null ? defaultText : configuration.getOrDefault(formerKey, defaultText);
    return configuration.getOrDefault(key, unset);
  }

  public boolean isSet(Metadata metadata) {
    return metadata.configuration().containsKey(key);
  }

  public T parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new DeltaException(
          "The table property '" + key + "' is '" + text + "', but must be " + expected + ".", e);
    }
  }
}
