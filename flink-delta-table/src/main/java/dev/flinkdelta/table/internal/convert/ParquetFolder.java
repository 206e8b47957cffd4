package dev.flinkdelta.table.internal.convert;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A folder of data files, in {@code column=value} folders if it is partitioned.
 *
 * @param zone the zone of timestamps in folder names
 */
record ParquetFolder(TableRef table, StructType partitions, ZoneId zone) {

  /** Lists the data files, without statistics. */
  List<AddFile> files() {
    List<AddFile> files = new ArrayList<>();
    collect(table.root(), List.of(), files);
    Location log = table.root().child(StreamingSinkLog.FOLDER);
    return StoreCalls.read(log, () -> table.storage().stat(log)).isPresent()
        ? StreamingSinkLog.committed(table, files, partitions.size())
        : files;
  }

  private void collect(Location folder, List<String> parents, List<AddFile> files) {
    for (FileInfo entry : StoreCalls.read(folder, () -> table.storage().list(folder))) {
      String name = entry.name();
      if (name.equals(StreamingSinkLog.FOLDER) && !parents.isEmpty()) {
        throw new DeltaException(
            "Cannot convert %s: %s was written by a stream of its own, whose %s says which files count. Convert that folder by itself."
                .formatted(table, folder, name));
      }
      if (name.startsWith(".") || (name.startsWith("_") && !name.contains("="))) {
        continue;
      }
      List<String> path = new ArrayList<>(parents);
      path.add(name);
      if (entry.directory()) {
        collect(entry.location(), path, files);
      } else if (entry.size() > 0) {
        files.add(
            AddFile.of(
                Location.escape(String.join("/", path)),
                partitionValues(parents, entry.location()),
                entry.size(),
                entry.modificationTime(),
                null));
      }
    }
  }

  private Map<String, @Nullable String> partitionValues(List<String> folders, Location file) {
    Map<String, String> found = new LinkedHashMap<>();
    for (String folder : folders) {
      int equals = folder.indexOf('=');
      if (equals <= 0) {
        throw new DeltaException(
            "Cannot convert "
                + table
                + ": "
                + file
                + " is in a folder that is not named"
                + " column=value. Move it, or hide the folder by a leading underscore.");
      }
      found.put(Location.unescape(folder.substring(0, equals)), folder.substring(equals + 1));
    }
    if (found.size() != partitions.size()
        || found.keySet().stream().anyMatch(column -> partitions.indexOf(column) < 0)) {
      throw new DeltaException(
          "Cannot convert "
              + table
              + ": "
              + file
              + " is partitioned by "
              + found.keySet()
              + ", but the columns given are "
              + partitions.names()
              + ". Give them with their types,"
              + " such as partitioned_by => '"
              + found.keySet().stream().map(c -> c + " STRING").collect(Collectors.joining(", "))
              + "'.");
    }
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    found.forEach(
        (name, text) -> {
          StructField column = partitions.field(partitions.indexOf(name));
          values.put(column.name(), value(column, text, file));
        });
    return values;
  }

  private @Nullable String value(StructField column, String text, Location file) {
    if (text.equals(PartitionValues.NULL_FOLDER)) {
      return null;
    }
    try {
      Object value = PartitionValues.parse(column.type(), Location.unescape(text), zone);
      return PartitionValues.format(column.type(), value);
    } catch (IllegalArgumentException | DeltaException e) {
      throw new DeltaException(
          "Cannot convert "
              + table
              + ": '"
              + text
              + "' in "
              + file
              + " is not a value of "
              + column
              + ". Give the column another type.");
    }
  }
}
