package dev.flinkdelta.catalogs.internal.hivestyle;

import java.io.Serializable;

/** Says how to reach a catalog. It travels in job graphs, and its text shows no secret. */
public interface CatalogServer extends Serializable {
  /** Returns the value of {@code catalog-type}. */
  String type();

  ColumnLimits columnLimits();

  CatalogClient connect();
}
