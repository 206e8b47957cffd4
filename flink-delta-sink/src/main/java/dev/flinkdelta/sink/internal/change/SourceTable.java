package dev.flinkdelta.sink.internal.change;

import org.jspecify.annotations.Nullable;

/**
 * A table's name in the database that is mirrored.
 *
 * @param database null if the input names none
 * @param schema the level between database and table, which PostgreSQL has and MySQL lacks
 */
public record SourceTable(@Nullable String database, @Nullable String schema, String name) {
  @Override
  public String toString() {
    return (database == null ? "" : database + ".") + (schema == null ? "" : schema + ".") + name;
  }
}
