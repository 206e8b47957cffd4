package dev.flinkdelta.core.internal.protocol;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import java.util.Map;
import java.util.function.Function;

/** A {@code delta.*} table property with its default and its parser. */
public record TableProperty<T>(
    String key, String defaultText, String expected, Function<String, T> parser) {
  public T get(Metadata metadata) {
    return get(metadata.configuration());
  }

  public T get(Map<String, String> configuration) {
    return parse(configuration.getOrDefault(key, defaultText));
  }

  public boolean isSet(Metadata metadata) {
    return metadata.configuration().containsKey(key);
  }

  T parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException | ArithmeticException e) {
      throw new DeltaException(
          "The table property '" + key + "' is '" + text + "', but must be " + expected + ".", e);
    }
  }
}
