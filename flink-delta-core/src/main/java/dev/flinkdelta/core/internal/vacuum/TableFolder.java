package dev.flinkdelta.core.internal.vacuum;

import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.types.PartitionValues;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The part of a table's folder that VACUUM may touch. That leaves out the log and all else that
 * starts with a dot or an underscore, symbolic links, and other tables inside this one.
 *
 * @param partitionPrefixes how the names of partition folders start, which may be with {@code _}
 * @param hasIcebergMetadata whether the folder {@code metadata} is Iceberg's, and so holds no data
 */
public record TableFolder(
    TableRef table, List<String> partitionPrefixes, boolean hasIcebergMetadata)
    implements Serializable {

  static TableFolder of(Snapshot snapshot) {
    return new TableFolder(
        snapshot.table(),
        snapshot.metadata().partitionSchema().fields().stream()
            .map(column -> PartitionValues.folder(column.physicalName(), "x"))
            .map(name -> name.substring(0, name.length() - 1))
            .toList(),
        IcebergCompat.asksForMetadata(snapshot.metadata()));
  }

  public FileInfo root() {
    return new FileInfo(table.root(), 0, Long.MAX_VALUE, true);
  }

  /** Reports a folder's files and subfolders, or the folder itself, as a file, if it is empty. */
  public void list(FileInfo folder, Consumer<FileInfo> files, Consumer<FileInfo> subfolders)
      throws IOException {
    List<FileInfo> entries = table.storage().list(folder.location());
    if (entries.isEmpty()) {
      files.accept(folder);
    }
    if (!folder.location().equals(table.root())
        && entries.stream().anyMatch(entry -> entry.name().equals(DeltaLog.FOLDER))) {
      return;
    }
    for (FileInfo entry : entries) {
      if (!isHidden(entry) && !isLink(entry.location())) {
        (entry.directory() ? subfolders : files).accept(entry);
      }
    }
  }

  /** Reports every file and empty folder at any depth. */
  public void walk(FileInfo folder, Consumer<FileInfo> files) throws IOException {
    List<FileInfo> subfolders = new ArrayList<>();
    list(folder, files, subfolders::add);
    for (FileInfo subfolder : subfolders) {
      walk(subfolder, files);
    }
  }

  /** Deletes a file or a folder that is still empty, and tells whether it did. */
  public boolean delete(FileInfo file) throws IOException {
    Location location = file.location();
    boolean deleted = table.storage().delete(location);
    if (location.isLocal()) {
      // The checksum that Spark leaves beside a file on a local disk.
      table.storage().delete(location.parent().child("." + location.name() + ".crc"));
    }
    return deleted;
  }

  private boolean isHidden(FileInfo entry) {
    String name = entry.name();
    if (hasIcebergMetadata
        && entry.location().equals(table.root().child(IcebergCompat.METADATA_FOLDER))) {
      return true;
    }
    boolean holdsData =
        entry.directory()
            && (name.equals(ChangeFile.FOLDER)
                || partitionPrefixes.stream().anyMatch(name::startsWith));
    return !holdsData && (name.startsWith(".") || name.startsWith("_"));
  }

  private static boolean isLink(Location location) {
    return location.isLocal() && Files.isSymbolicLink(Path.of(location.path()));
  }
}
