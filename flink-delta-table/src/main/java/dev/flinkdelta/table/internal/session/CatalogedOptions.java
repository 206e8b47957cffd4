package dev.flinkdelta.table.internal.session;

import dev.flinkdelta.core.internal.log.TableRef;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The options of a catalog's table, with its handle out of sight.
 *
 * <p>Flink makes the sink of a compiled plan without the catalog's factory. This map, which it
 * passes on as the enrichment options, is then the only way for the handle to reach the sink.
 */
public final class CatalogedOptions extends AbstractMap<String, String> {
  private final Map<String, String> options;
  private final TableRef table;

  CatalogedOptions(Map<String, String> options, TableRef table) {
    this.options = Collections.unmodifiableMap(options);
    this.table = table;
  }

  /** Returns the catalog's handle if one of the maps has it for this folder, and else the given. */
  public static TableRef handle(TableRef byPath, List<Map<String, String>> candidates) {
    for (Map<String, String> map : candidates) {
      if (map instanceof CatalogedOptions known && known.table.root().equals(byPath.root())) {
        return known.table.withFsOptions(byPath.fsOptions());
      }
    }
    return byPath;
  }

  TableRef table() {
    return table;
  }

  @Override
  public Set<Map.Entry<String, String>> entrySet() {
    return options.entrySet();
  }
}
