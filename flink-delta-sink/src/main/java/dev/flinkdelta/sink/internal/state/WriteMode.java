package dev.flinkdelta.sink.internal.state;

import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a write does with the rows that are there.
 *
 * @param partition the partition values, as the log spells them, that an overwrite is limited to;
 *     the empty string stands for NULL
 * @param condition the Spark SQL condition that an overwrite is limited to
 */
public record WriteMode(Kind kind, Map<String, String> partition, @Nullable String condition)
    implements Serializable {
  public static final WriteMode APPEND = of(Kind.APPEND);

  /** State holds these by name. */
  public enum Kind {
    APPEND,
    OVERWRITE,
    /** Replaces the partitions that get rows. */
    OVERWRITE_DYNAMIC,
    CREATE,
    CREATE_IF_ABSENT,
    REPLACE,
    CREATE_OR_REPLACE
  }

  public WriteMode {
    partition = Map.copyOf(partition);
  }

  public static WriteMode of(Kind kind) {
    return new WriteMode(kind, Map.of(), null);
  }

  /** Tells whether each checkpoint is a commit. Any other write is one commit, at its end. */
  public boolean appends() {
    return kind == Kind.APPEND;
  }

  public boolean overwrites() {
    return kind == Kind.OVERWRITE || kind == Kind.OVERWRITE_DYNAMIC;
  }
}
