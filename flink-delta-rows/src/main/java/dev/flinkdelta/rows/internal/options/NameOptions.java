package dev.flinkdelta.rows.internal.options;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.metastore.Entry;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The connector's options that CREATE TABLE stored for a name in a catalog. */
public final class NameOptions {
  private NameOptions() {}

  /** Returns those among the table's properties, and those of an outside table's link. */
  public static Map<String, String> of(@Nullable Entry entry, Metadata metadata) {
    Map<String, String> options = new TreeMap<>();
    metadata
        .configuration()
        .forEach(
            (key, value) -> {
              // Anyone who can write the table can set these, so they must not redirect a reader.
              String option =
                  key.startsWith(DeltaOptions.STORED_PREFIX)
                      ? key.substring(DeltaOptions.STORED_PREFIX.length())
                      : "";
              if (DeltaOptions.all().keySet().stream().anyMatch(o -> o.key().equals(option))
                  && !option.equals(DeltaOptions.TABLE_PATH.key())) {
                options.put(option, value);
              }
            });
    if (entry instanceof Entry.External link) {
      options.putAll(link.options());
    }
    return options;
  }

  /** Returns a builder's options on top of the name's, less those that a program decides itself. */
  public static Map<String, String> under(Map<String, String> typed, Entry.Table entry) {
    Map<String, String> options = of(entry, entry.table().log().latest().metadata());
    options.remove(DeltaOptions.SINK_PARALLELISM.key());
    options.remove(DeltaOptions.MODE.key());
    typed
        .keySet()
        .forEach(key -> ValidatedOptions.find(key).ifPresent(o -> options.remove(o.key())));
    options.putAll(typed);
    return options;
  }
}
