package dev.flinkdelta.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.schema.IcebergCompat;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.FileIO;

/**
 * The numbered metadata files in a table's {@code metadata} folder, laid out as Iceberg's readers
 * expect for a table that they open by its path.
 *
 * <p>Each number has one winner, as a version of the log does. The newest is found by listing. The
 * hint is only for Iceberg's readers, which look for later numbers by themselves.
 */
final class MetadataFolder {
  private static final Pattern NAME = Pattern.compile("v([0-9]{1,18})\\.metadata\\.json");

  private final Storage storage;
  private final FileIO io;
  private final Location folder;

  MetadataFolder(TableRef table) {
    storage = table.storage();
    io = new StorageFileIo(table);
    folder = table.root().child(IcebergCompat.METADATA_FOLDER);
  }

  FileIO io() {
    return io;
  }

  /** Manifests have a folder of their own, so that cleaning never touches another engine's. */
  Location manifests() {
    return folder.child("manifests");
  }

  NavigableMap<Long, FileInfo> list() throws IOException {
    NavigableMap<Long, FileInfo> files = new TreeMap<>();
    for (FileInfo file : storage.list(folder, "v")) {
      Matcher name = NAME.matcher(file.name());
      if (name.matches()) {
        files.put(Long.parseLong(name.group(1)), file);
      }
    }
    return files;
  }

  TableMetadata read(FileInfo file) throws IOException {
    return TableMetadataParser.fromJson(
        file.location().toString(), new String(storage.readAll(file.location()), UTF_8));
  }

  /** Makes metadata visible under a number, unless another writer has taken it. */
  boolean publish(long number, TableMetadata metadata) throws IOException {
    byte[] json = TableMetadataParser.toJson(metadata).getBytes(UTF_8);
    try {
      storage.putIfAbsent(folder.child("v" + number + ".metadata.json"), out -> out.write(json));
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }

  /** Points the hint at the newest file. Our own may be an old number that was cleaned up. */
  void writeHint() throws IOException {
    byte[] newest = String.valueOf(list().lastKey()).getBytes(UTF_8);
    storage.put(folder.child("version-hint.text"), out -> out.write(newest));
  }

  /**
   * Deletes all but the newest metadata files, and the manifests that none of those can name.
   *
   * <p>A manifest that a kept file names is either named by the oldest of them, or was written
   * after it. So the files in between need not be read, and a writer that is still at work loses
   * nothing.
   */
  void clean(int kept) throws IOException {
    NavigableMap<Long, FileInfo> files = list();
    Map.Entry<Long, FileInfo> oldest = files.ceilingEntry(files.lastKey() - kept);
    Set<String> named = new HashSet<>();
    // The newest too, in case the store's clocks disagree.
    for (FileInfo file : List.of(oldest.getValue(), files.lastEntry().getValue())) {
      for (Snapshot snapshot : read(file).snapshots()) {
        named.add(Location.parse(snapshot.manifestListLocation()).name());
        snapshot
            .allManifests(io)
            .forEach(manifest -> named.add(Location.parse(manifest.path()).name()));
      }
    }
    for (FileInfo file : files.headMap(oldest.getKey()).values()) {
      storage.delete(file.location());
    }
    for (FileInfo file : storage.list(manifests())) {
      if (file.modificationTime() < oldest.getValue().modificationTime()
          && !named.contains(file.name())) {
        storage.delete(file.location());
      }
    }
  }
}
