package dev.flinkdelta.sharing.internal.server.table;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.files.AllowedFolders;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides which files of one version leave the server. Every answer's files pass through it. */
public final class FileVisibility {
  private final TableRef table;
  private final AllowedFolders roots;
  private final @Nullable PartitionPredicate partitions;

  /** Takes the table that is served, which for a view is its copy. */
  public FileVisibility(TableConfig config, TableRef table, Metadata metadata) {
    TableConfig.Filter filter = config.partitionFilter();
    this.table = table;
    this.roots = AllowedFolders.served(config);
    this.partitions = filter == null ? null : PartitionPredicate.of(filter, metadata);
  }

  public boolean shows(FileAction file) {
    return partitions == null || partitions.holds(file);
  }

  /** Returns a file as the recipient sees it, or null if it is hidden. */
  public @Nullable ServedFile share(FileAction file) {
    if (!shows(file)) {
      return null;
    }
    DeletionVector vector = file.deletionVector();
    return new ServedFile(
        file, roots.name(table.root().resolve(file.path())), vector == null ? null : share(vector));
  }

  private DeletionVector share(DeletionVector vector) {
    Optional<String> name = DeletionVectors.location(table.root(), vector).map(roots::name);
    if (name.isEmpty()) {
      return vector;
    } else if (partitions != null) {
      // The vector is sent inline, because its file may also hold the vectors of hidden partitions.
      return DeletionVectorWriter.inline(DeletionVectors.read(table, vector));
    }
    return new DeletionVector(
        "p", name.get(), vector.offset(), vector.sizeInBytes(), vector.cardinality());
  }
}
