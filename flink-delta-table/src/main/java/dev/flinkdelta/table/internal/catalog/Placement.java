package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import org.jspecify.annotations.Nullable;

/**
 * Where a name leads.
 *
 * @param folder the name's own folder: in the warehouse, or the path itself in {@code delta}
 * @param entry what the folder's entry file says, or null if the folder is the table
 * @param table the Delta table, or null for a view or another connector's table
 * @param isManaged whether the table is the warehouse's own, so that DROP deletes it
 */
record Placement(
    Location folder, @Nullable Entry entry, @Nullable TableRef table, boolean isManaged) {}
