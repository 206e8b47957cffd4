package dev.flinkdelta.table.internal.clone;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.dv.MovedVectors;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.table.internal.maintenance.FileCopy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The copies that a deep clone needs. Each gets a new name, so no file that any version reads is
 * overwritten. Tags on a copy say where it came from, so a clone that replaces an earlier one
 * copies only what has changed.
 */
final class DeepCopies {
  private static final String FILE_TAG = "flink.clone.file";
  private static final String VECTOR_TAG = "flink.clone.vector";

  private final TableRef source;
  private final TableRef target;
  private final List<String> partitionKeys;
  private final Map<String, AddFile> earlier = new HashMap<>();
  private final Map<Location, UUID> vectorFiles = new HashMap<>();
  private final List<FileCopy> copies = new ArrayList<>();

  /** Takes the live files of the table that is replaced. */
  DeepCopies(TableRef source, TableRef target, Metadata metadata, List<AddFile> existing) {
    this.source = source;
    this.target = target;
    // As for any writer, a table with column mapping has no partition folders.
    this.partitionKeys =
        metadata.columnMappingMode() == ColumnMappingMode.NONE
            ? metadata.partitionColumns()
            : List.of();
    for (AddFile file : existing) {
      String origin = file.tags().get(FILE_TAG);
      // A shallow clone of a deep clone has the tags too, but not the files.
      if (origin != null
          && target.root().relativize(target.root().resolve(file.path())).isPresent()) {
        earlier.put(origin, file);
      }
    }
  }

  /**
   * Returns a file of the source as the clone will have it, and notes what must be copied for it.
   */
  AddFile plan(AddFile file) {
    Location data = source.root().resolve(file.path());
    String origin = digest(data, file.size(), file.modificationTime());
    AddFile before = earlier.get(origin);
    String path = before == null ? Location.escape(newPath(file)) : before.path();
    if (before == null) {
      copies.add(new FileCopy(data, target.root().resolve(path), file.size()));
    }
    Map<String, String> tags = new HashMap<>(file.tags());
    tags.put(FILE_TAG, origin);
    tags.remove(VECTOR_TAG);
    DeletionVector vector = file.deletionVector();
    if (vector != null) {
      DeletionVector copy = copyOf(vector, before);
      tags.put(VECTOR_TAG, digest(vector.uniqueId(), copy.uniqueId()));
      return CloneCommand.moved(file, path, copy).withTags(tags);
    }
    return CloneCommand.moved(file, path, null).withTags(tags);
  }

  List<FileCopy> copies() {
    return copies;
  }

  private DeletionVector copyOf(DeletionVector vector, @Nullable AddFile before) {
    Location file = DeletionVectors.location(source.root(), vector).orElse(null);
    if (file == null) {
      return vector;
    }
    // The tag covers both vectors, because a DELETE in the clone replaces its own but keeps the
    // tag.
    if (before != null
        && before.deletionVector() != null
        && digest(vector.uniqueId(), before.deletionVector().uniqueId())
            .equals(before.tags().get(VECTOR_TAG))) {
      return before.deletionVector();
    }
    boolean isNew = !vectorFiles.containsKey(file);
    DeletionVector copy =
        MovedVectors.inCopy(vectorFiles.computeIfAbsent(file, key -> UUID.randomUUID()), vector);
    if (isNew) {
      copies.add(
          new FileCopy(
              file,
              DeletionVectors.location(target.root(), copy).orElseThrow(),
              FileCopy.ANY_SIZE));
    }
    return copy;
  }

  private String newPath(AddFile file) {
    return partitionKeys.stream()
            .map(key -> PartitionValues.folder(key, file.partitionValues().get(key)) + "/")
            .collect(Collectors.joining())
        + "part-"
        + UUID.randomUUID()
        + ".parquet";
  }

  private static String digest(Object... parts) {
    return UUID.nameUUIDFromBytes(Arrays.toString(parts).getBytes(StandardCharsets.UTF_8))
        .toString();
  }
}
