package dev.flinkdelta.catalogs.internal.hivestyle;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A column as the catalog keeps it, with its type in Hive's spelling. */
public record StoredColumn(String name, String type, @Nullable String comment)
    implements Serializable {}
