package dev.flinkdelta.source.internal.spec;

import java.io.Serializable;

/**
 * How fast a scan hands out splits.
 *
 * @param intervalMillis the time between two looks at the log, which is one trigger
 */
public record Pace(long intervalMillis, long maxFiles, long maxBytes) implements Serializable {
  public static final long UNLIMITED = Long.MAX_VALUE;
}
