package dev.flinkdelta.catalogs.internal.hivestyle;

import dev.flinkdelta.core.internal.metastore.Database;
import org.jspecify.annotations.Nullable;

/**
 * A database as the catalog keeps it.
 *
 * @param location the folder for its new tables, if it has one
 */
public record StoredDatabase(Database description, @Nullable String location) {}
