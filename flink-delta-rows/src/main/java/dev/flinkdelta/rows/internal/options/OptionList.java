package dev.flinkdelta.rows.internal.options;

import dev.flinkdelta.rows.internal.options.DeltaOptions.Scope;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;

/** The options of one topic, in the order of their declaration. */
final class OptionList {
  private final Map<ConfigOption<?>, Scope> options = new LinkedHashMap<>();

  static Map<ConfigOption<?>, Scope> join(OptionList... lists) {
    Map<ConfigOption<?>, Scope> all = new LinkedHashMap<>();
    for (OptionList list : lists) {
      all.putAll(list.options);
    }
    return Collections.unmodifiableMap(all);
  }

  <T> ConfigOption<T> declare(Scope scope, ConfigOption<T> option, String description) {
    ConfigOption<T> described = option.withDescription(description);
    options.put(described, scope);
    return described;
  }

  <T> ConfigOption<T> read(ConfigOption<T> option, String description) {
    return declare(Scope.READ, option, description);
  }

  <T> ConfigOption<T> write(ConfigOption<T> option, String description) {
    return declare(Scope.WRITE, option, description);
  }

  static ConfigOption<String> text(String key) {
    return ConfigOptions.key(key).stringType().noDefaultValue();
  }

  static ConfigOption<Long> number(String key) {
    return ConfigOptions.key(key).longType().noDefaultValue();
  }

  static ConfigOption<Boolean> flag(String key) {
    return ConfigOptions.key(key).booleanType().defaultValue(false);
  }

  static ConfigOption<Duration> duration(String key, Duration byDefault) {
    return ConfigOptions.key(key).durationType().defaultValue(byDefault);
  }

  static ConfigOptions.TypedConfigOptionBuilder<MemorySize> size(String key) {
    return ConfigOptions.key(key).memoryType();
  }
}
