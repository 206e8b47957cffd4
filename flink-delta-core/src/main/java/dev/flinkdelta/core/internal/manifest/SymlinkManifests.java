package dev.flinkdelta.core.internal.manifest;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ColumnMappingMode;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ParallelCalls;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.PartitionValues;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table's manifests as Spark does: one file for each partition, which lists the
 * partition's data files. Each manifest is replaced in one step, but a reader may see two at
 * different versions.
 */
public final class SymlinkManifests {
  /** The word by which GENERATE asks for them. */
  public static final String MODE = "symlink_format_manifest";

  private static final String FILE = "manifest";

  private SymlinkManifests() {}

  /** Writes every manifest of the newest version, and deletes those of partitions that are gone. */
  public static void generate(TableRef table, String mode) {
    if (!mode.equalsIgnoreCase(MODE)) {
      throw new DeltaException(
          "Cannot generate '%s' for %s. The only mode is %s.".formatted(mode, table, MODE));
    }
    try {
      ManifestHook.writeAndCatchUp(table.log().latest(), null);
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot write the manifests of %s: %s. Some may be out of date. Check the store, then run GENERATE again."
              .formatted(table, e),
          e);
    }
  }

  static Location folder(TableRef table) {
    return table.root().child("_" + MODE);
  }

  /** Writes or deletes the manifests of some partitions, or for null of all. */
  static void write(Snapshot snapshot, @Nullable Set<String> partitions) throws IOException {
    Map<String, List<String>> manifests = contents(snapshot, partitions);
    Storage storage = snapshot.table().storage();
    Location root = folder(snapshot.table());
    Set<String> affected = new HashSet<>(manifests.keySet());
    if (partitions == null) {
      findExisting(storage, root, "", affected);
    } else {
      affected.addAll(partitions);
    }
    ParallelCalls.map(
        root,
        affected,
        partition -> {
          Location file = root.child(partition + FILE);
          List<String> lines = manifests.get(partition);
          if (lines == null) {
            storage.delete(file);
            return partition.isEmpty() || storage.delete(file.parent());
          }
          String text =
              lines.stream().sorted().map(line -> line + "\n").collect(Collectors.joining());
          storage.put(file, Storage.Content.of(text.getBytes(StandardCharsets.UTF_8)));
          return true;
        });
  }

  /** Returns the folders of a file's partition, each followed by a slash. */
  static String partition(Metadata metadata, Map<String, @Nullable String> values) {
    Map<String, @Nullable String> inAnyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    inAnyCase.putAll(values);
    return metadata.partitionColumns().stream()
        .map(column -> PartitionValues.folder(column, inAnyCase.get(column)) + "/")
        .collect(Collectors.joining());
  }

  private static Map<String, List<String>> contents(
      Snapshot snapshot, @Nullable Set<String> partitions) {
    Metadata metadata = snapshot.metadata();
    if (metadata.columnMappingMode() != ColumnMappingMode.NONE) {
      throw refusal(
          snapshot,
          "it has column mapping, so its files do not hold the columns under their names. Copy its rows to a table without it");
    }
    Map<String, List<String>> manifests = new HashMap<>();
    if (metadata.partitionColumns().isEmpty()) {
      manifests.put("", new ArrayList<>());
    }
    snapshot
        .files()
        .drain(
            file -> {
              if (file.deletionVector() != null) {
                throw refusal(
                    snapshot,
                    "it has deletion vectors, so a manifest's reader would see deleted rows. Set 'delta.enableDeletionVectors' = 'false', then run REORG TABLE ... APPLY (PURGE)");
              }
              String partition = partition(metadata, file.partitionValues());
              if (partitions == null || partitions.contains(partition)) {
                Location data = snapshot.table().root().resolve(file.path());
                manifests
                    .computeIfAbsent(partition, key -> new ArrayList<>())
                    .add((data.isLocal() ? "file:" : "") + data);
              }
            });
    return manifests;
  }

  private static void findExisting(
      Storage storage, Location root, String partition, Set<String> found) throws IOException {
    Location folder = root.child(partition + FILE).parent();
    for (FileInfo entry : storage.list(folder)) {
      if (entry.directory()) {
        findExisting(storage, root, partition + entry.name() + "/", found);
      } else if (entry.name().equals(FILE)) {
        found.add(partition);
      }
    }
  }

  private static DeltaException refusal(Snapshot snapshot, String causeAndRemedy) {
    return new DeltaException(
        "Cannot write manifests for " + snapshot.table() + ": " + causeAndRemedy + ".");
  }
}
