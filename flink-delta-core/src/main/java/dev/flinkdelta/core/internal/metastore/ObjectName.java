package dev.flinkdelta.core.internal.metastore;

import java.io.Serializable;

/** The name of a table or view in a metastore. */
public record ObjectName(String database, String name) implements Serializable {
  @Override
  public String toString() {
    return database + "." + name;
  }
}
