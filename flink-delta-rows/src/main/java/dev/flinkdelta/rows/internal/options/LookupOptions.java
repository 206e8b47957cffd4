package dev.flinkdelta.rows.internal.options;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** The options of lookup joins. */
public final class LookupOptions {
  static final OptionList OPTIONS = new OptionList();

  public static final ConfigOption<Long> LOOKUP_CACHE_MAX_ROWS =
      OPTIONS.read(
          ConfigOptions.key("lookup.cache.max-rows").longType().defaultValue(1_000_000L),
          "The most rows that each task of a lookup join keeps in its heap, of those it had to read from the table because `row-store.size` was spent. They never take more than 1/32 of the heap.");

  public static final ConfigOption<Boolean> LOOKUP_ASYNC =
      OPTIONS.read(
          ConfigOptions.key("lookup.async").booleanType().defaultValue(false),
          "Makes lookup joins asynchronous, unless their LOOKUP hint says `'async' = 'false'`. That helps with retries, and when `row-store.size` is spent.");

  public static final ConfigOption<Integer> LOOKUP_ASYNC_THREADS =
      OPTIONS.read(
          ConfigOptions.key("lookup.async-thread-number").intType().defaultValue(8),
          "How many asynchronous lookups of one task may read the table's files at once.");

  private LookupOptions() {}
}
