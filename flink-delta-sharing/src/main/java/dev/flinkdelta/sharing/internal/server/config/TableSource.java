package dev.flinkdelta.sharing.internal.server.config;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.TableName;
import dev.flinkdelta.rows.internal.options.DeltaOptions;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a shared table is. A catalog is not asked before the table is used, so that the config can
 * be read, and a token revoked, while the catalog is down.
 */
public final class TableSource {
  private final Supplier<TableRef> lookup;
  private volatile @Nullable TableRef last;

  private TableSource(Supplier<TableRef> lookup) {
    this.lookup = lookup;
  }

  static TableSource at(TableRef table) {
    return new TableSource(() -> table);
  }

  static TableSource named(TableName name) {
    return new TableSource(() -> find(name));
  }

  private static TableRef find(TableName name) {
    Entry.Table entry = name.require();
    if (entry instanceof Entry.External link
        && (link.options().containsKey(DeltaOptions.VERSION_AS_OF.key())
            || link.options().containsKey(DeltaOptions.TIMESTAMP_AS_OF.key()))) {
      throw new DeltaException(
          "Cannot share %s: the name stands for one version, and a share follows its table. Share a copy of that version."
              .formatted(name));
    }
    return entry.table();
  }

  /** Looks the table up anew, since a name may have been dropped or given to another table. */
  public TableRef refresh() {
    TableRef table = lookup.get();
    last = table;
    return table;
  }

  /** Returns the table as it was last found. */
  TableRef last() {
    TableRef table = last;
    return table == null ? refresh() : table;
  }
}
