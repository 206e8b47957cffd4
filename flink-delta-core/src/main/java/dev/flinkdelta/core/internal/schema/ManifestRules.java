package dev.flinkdelta.core.internal.schema;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import java.util.List;
import java.util.function.Supplier;

/** What a table cannot have if each commit is to be followed by symlink manifests. */
public final class ManifestRules {
  private static final String KEY = TableProperties.SYMLINK_MANIFESTS.key();

  private ManifestRules() {}

  static List<String> faults(Metadata metadata) {
    if (!TableProperties.SYMLINK_MANIFESTS.get(metadata)) {
      return List.of();
    } else if (metadata.columnMappingMode() != ColumnMappingMode.NONE) {
      return List.of(
          "the readers of manifests do not know column mapping. Leave that off, or set '%s' = 'false'."
              .formatted(KEY));
    }
    return TableProperties.DELETION_VECTORS.get(metadata)
        ? List.of(
            "manifests cannot express deletion vectors, which a primary key needs too. Leave those off, or set '%s' = 'false'."
                .formatted(KEY))
        : List.of();
  }

  /** Refuses to turn manifests on while a file still has a deletion vector. */
  public static void checkFiles(
      Metadata before, Metadata after, Supplier<CloseableIterator<AddFile>> files) {
    if (TableProperties.SYMLINK_MANIFESTS.get(after)
        && !TableProperties.SYMLINK_MANIFESTS.get(before)) {
      try (CloseableIterator<DeletionVector> vectors =
          files.get().mapNonNull(AddFile::deletionVector)) {
        if (vectors.hasNext()) {
          throw new DeltaException(
              "It has deletion vectors, which manifests cannot express. First set 'delta.enableDeletionVectors' = 'false' and run REORG TABLE ... APPLY (PURGE).");
        }
      }
    }
  }
}
