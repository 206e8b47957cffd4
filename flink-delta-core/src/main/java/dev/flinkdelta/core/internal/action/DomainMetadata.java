package dev.flinkdelta.core.internal.action;

/** A named piece of configuration that belongs to one feature or application. */
public record DomainMetadata(String domain, String configuration, boolean removed)
    implements Action {
  public static final String ROW_TRACKING = "delta.rowTracking";

  public static final String CLUSTERING = "delta.clustering";
}
