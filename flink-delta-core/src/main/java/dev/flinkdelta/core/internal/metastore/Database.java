package dev.flinkdelta.core.internal.metastore;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a metastore says about a database. */
public record Database(@Nullable String comment, Map<String, String> properties) {}
