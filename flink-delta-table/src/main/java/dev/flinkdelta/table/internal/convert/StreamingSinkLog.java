package dev.flinkdelta.table.internal.convert;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StoreCalls;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The log that Spark's streaming sink keeps beside its Parquet files. Only the files that it names
 * count: the others are left by failed tasks, and repeat rows.
 */
final class StreamingSinkLog {
  static final String FOLDER = "_spark_metadata";

  /** A batch's number. A compacted batch also holds all before it. */
  private static final Pattern BATCH = Pattern.compile("(\\d{1,18})(\\.compact)?");

  private StreamingSinkLog() {}

  /** Returns those of a folder's files that the log names. They lie so many folders deep. */
  static List<AddFile> committed(TableRef table, List<AddFile> files, int depth) {
    Set<String> named = new HashSet<>();
    for (Location batch : batches(table)) {
      List<String> lines =
          new String(
                  StoreCalls.read(batch, () -> table.storage().readAll(batch)),
                  StandardCharsets.UTF_8)
              .lines()
              .toList();
      if (lines.isEmpty() || !lines.get(0).equals("v1")) {
        throw refusal(table, batch + " does not start with the version v1");
      }
      lines.stream()
          .skip(1)
          .forEach(line -> named.add(tail(Json.requiredText(Json.parse(line), "path"), depth)));
    }
    List<AddFile> committed =
        files.stream().filter(file -> named.contains(tail(file.path(), depth))).toList();
    committed.forEach(file -> named.remove(tail(file.path(), depth)));
    if (!named.isEmpty()) {
      throw refusal(
          table,
          "its %s names %d files that are gone, such as %s"
              .formatted(FOLDER, named.size(), Collections.min(named)));
    }
    return committed;
  }

  /** Returns the newest compacted batch and all after it. */
  private static List<Location> batches(TableRef table) {
    Location folder = table.root().child(FOLDER);
    NavigableMap<Long, Location> batches = new TreeMap<>();
    long first = 0;
    for (FileInfo entry : StoreCalls.read(folder, () -> table.storage().list(folder))) {
      Matcher name = BATCH.matcher(entry.name());
      if (name.matches()) {
        long number = Long.parseLong(name.group(1));
        batches.put(number, entry.location());
        first = name.group(2) == null ? first : Math.max(first, number);
      }
    }
    List<Location> needed = List.copyOf(batches.tailMap(first).values());
    if (!needed.isEmpty() && needed.size() != batches.lastKey() - first + 1) {
      throw refusal(
          table,
          "its %s lacks a batch between %d and %d".formatted(FOLDER, first, batches.lastKey()));
    }
    return needed;
  }

  /** The log's paths are absolute, and the folder may have moved since. */
  private static String tail(String uri, int depth) {
    List<String> names = List.of(Location.unescape(uri).split("/", -1));
    return String.join("/", names.subList(Math.max(0, names.size() - depth - 1), names.size()));
  }

  private static DeltaException refusal(TableRef table, String cause) {
    return new DeltaException(
        "Cannot convert %s: %s. Restore that from a backup, or delete %s to take every file in the folder."
            .formatted(table, cause, FOLDER));
  }
}
