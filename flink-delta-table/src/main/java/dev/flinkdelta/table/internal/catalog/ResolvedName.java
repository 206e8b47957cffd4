package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.Entry;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Where a name leads.
 *
 * @param entry what the metastore has under the name, or null if the name is a path
 * @param table the Delta table, or null for a view or a table of another kind
 */
record ResolvedName(ObjectName name, @Nullable Entry entry, @Nullable TableRef table) {
  /** Whether the table is the metastore's own, so that DROP deletes it. */
  boolean isManaged() {
    return entry instanceof Entry.Managed;
  }

  /** Whether the name is only a reference, which keeps its own options. */
  boolean isLink() {
    return entry != null && !isManaged();
  }

  /** Refuses what the metastore keeps for other engines. */
  ResolvedName requireOurs() {
    if (entry instanceof Entry.Foreign foreign) {
      throw new DeltaException(
          "%s is %s, which a Delta catalog only lists. Use it through a catalog for its format."
              .formatted(name, foreign.kind()));
    }
    return this;
  }
}
