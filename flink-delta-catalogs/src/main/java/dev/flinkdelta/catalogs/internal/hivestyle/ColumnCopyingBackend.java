package dev.flinkdelta.catalogs.internal.hivestyle;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.FileSystemBackend;
import dev.flinkdelta.core.internal.log.LogBackend;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.metastore.ObjectName;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Commits to the file system, and then makes the catalog's columns follow the schema.
 *
 * <p>The catalog is called only when the schema is not the one that it is known to have. A failed
 * copy is tried again at the next commit, and then at most once a minute, so that a catalog that is
 * down does not slow every commit.
 */
final class ColumnCopyingBackend implements LogBackend {
  private static final long serialVersionUID = 1L;
  private static final Duration PAUSE = Duration.ofMinutes(1);

  private final CatalogServer server;
  private final ObjectName name;
  private final Found found;

  private transient @Nullable StructType copied;
  private transient int failures;
  private transient long failedAtNanos;

  /** What the catalog had when the name was looked up, or nothing if that is unknown. */
  private record Found(List<StoredColumn> columns, List<String> partitionKeys)
      implements Serializable {}

  ColumnCopyingBackend(
      CatalogServer server,
      ObjectName name,
      List<StoredColumn> columns,
      List<String> partitionKeys) {
    this.server = server;
    this.name = name;
    this.found = new Found(List.copyOf(columns), List.copyOf(partitionKeys));
  }

  @Override
  public CommitOutcome commit(TableRef table, long version, List<Action> actions) {
    return FileSystemBackend.INSTANCE.commit(table, version, actions);
  }

  @Override
  public synchronized void afterCommit(Snapshot committed) {
    if (failures == 0 && isCopied(committed.schema())) {
      copied = committed.schema();
      return;
    }
    if (failures > 1 && System.nanoTime() - failedAtNanos < PAUSE.toNanos()) {
      return;
    }
    try (CatalogClient client = server.connect()) {
      copied = copyNewest(client, committed);
      failures = 0;
    } catch (RuntimeException e) {
      failures++;
      failedAtNanos = System.nanoTime();
      throw e;
    }
  }

  private boolean isCopied(StructType schema) {
    return copied == null
        ? columns(schema, found.columns(), found.partitionKeys()).equals(found.columns())
        : copied.equals(schema);
  }

  /** Looks at the log after each copy, which may have overwritten another writer's newer one. */
  private StructType copyNewest(CatalogClient client, Snapshot committed) {
    Optional<Location> root = Optional.of(committed.table().root());
    Snapshot snapshot = committed;
    while (true) {
      StructType schema = snapshot.schema();
      // The name may have gone to another table since this job started.
      client.alterTable(
          name,
          stored ->
              Registrations.root(stored).equals(root)
                  ? stored.withColumns(columns(schema, stored.columns(), stored.partitionKeys()))
                  : stored);
      snapshot = snapshot.log().advance(snapshot);
      if (snapshot.schema().equals(schema)) {
        return schema;
      }
    }
  }

  private List<StoredColumn> columns(
      StructType schema, List<StoredColumn> stored, List<String> partitionKeys) {
    return HiveColumns.of(schema, stored, partitionKeys, server.columnLimits());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ColumnCopyingBackend that
        && server.equals(that.server)
        && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return Objects.hash(server, name);
  }

  @Override
  public String toString() {
    return name + " in " + server;
  }
}
