package dev.flinkdelta.sink.internal.state;

import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import java.io.Serializable;

/**
 * The table that files were written for.
 *
 * @param version the version that the writer saw, or -1 if the commit is to create the table
 * @param metadata the schema and rules that the files follow
 * @param change what the commit does to bring the table's metadata in line with that
 */
public record WriteBasis(long version, Metadata metadata, SchemaChange change, WriteMode mode)
    implements Serializable {

  /** State holds these by name. */
  public enum SchemaChange {
    NONE,
    MERGE,
    REPLACE
  }

  public static WriteBasis appendTo(Snapshot table) {
    return new WriteBasis(table.version(), table.metadata(), SchemaChange.NONE, WriteMode.APPEND);
  }

  public WriteBasis grownTo(Metadata grown) {
    return grown.equals(metadata) ? this : new WriteBasis(version, grown, SchemaChange.MERGE, mode);
  }

  public WriteBasis withMetadata(Metadata other) {
    return new WriteBasis(version, other, change, mode);
  }

  public boolean createsTable() {
    return version < 0;
  }
}
