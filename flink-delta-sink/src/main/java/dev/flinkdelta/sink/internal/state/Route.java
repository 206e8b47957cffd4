package dev.flinkdelta.sink.internal.state;

import dev.flinkdelta.core.internal.metastore.ObjectName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a sink that writes many tables by name says of a result, besides its files. */
public sealed interface Route {
  /** The result is for a table that has a name. */
  sealed interface Named extends Route {
    ObjectName name();
  }

  /**
   * The result is for a table of the sink's catalog.
   *
   * @param erasure the rows to delete before any result of this or a later revision is committed
   */
  record Table(ObjectName name, @Nullable Erasure erasure) implements Named {}

  /**
   * The result stands for a cut, and has no files.
   *
   * @param name that of the table of cuts
   * @param changed the tables whose versions may differ from those of the last cut
   */
  record Cut(ObjectName name, List<SinkTable> changed) implements Named {}

  /** The result is for no table. It says that this checkpoint holds a part of a transaction. */
  record Torn() implements Route {}

  /**
   * The rows that a TRUNCATE or DROP TABLE in the mirrored database has removed.
   *
   * @param source the shard whose rows they are, or null for all rows
   * @param before in hexadecimal, the position that they are older than, or null for all rows
   */
  record Erasure(@Nullable String source, @Nullable String before, boolean dropsTable) {}
}
