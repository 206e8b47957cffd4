package dev.flinkdelta.rows.internal.options;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The options of lookup joins. */
public final class LookupOptions {
  static final OptionList OPTIONS = new OptionList();

  public static final ConfigOption<Long> LOOKUP_CACHE_MAX_ROWS =
      OPTIONS.read(
          ConfigOptions.key("lookup.cache.max-rows").longType().defaultValue(1_000_000L),
          "The most rows of this table that each task of a lookup join may hold in its heap.");

  private LookupOptions() {}
}
