package dev.flinkdelta.table.internal.copy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.PartitionValues;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that a COPY INTO names. As in Spark, a folder stands for the files in it and in
 * its {@code column=value} folders, without those whose names start with a dot or an underscore.
 */
final class SourceListing {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

  private final Storage storage;
  private final boolean recursive;
  private final Map<Location, SourceFile> found = new LinkedHashMap<>();

  /** A recursive listing enters all folders, and takes no values from their names. */
  SourceListing(Storage storage, boolean recursive) {
    this.storage = storage;
    this.recursive = recursive;
  }

  List<SourceFile> list(Location source, List<String> names, @Nullable String pattern)
      throws IOException {
    Optional<FileInfo> whole = storage.stat(source);
    if (!names.isEmpty()) {
      for (String name : names) {
        Location file = Location.parse(source + "/" + name);
        add(source, storage.stat(file).orElseThrow(() -> absent(file)));
      }
    } else if (whole.isEmpty()) {
      Location base = source;
      while (WILDCARD.matcher(base.path()).find()) {
        base = base.parent();
      }
      if (base.equals(source) || storage.stat(base).isEmpty()) {
        throw absent(base);
      }
      match(base, base.relativize(source).orElseThrow() + (pattern == null ? "" : "/" + pattern));
    } else if (pattern == null) {
      add(whole.get().directory() ? source : source.parent(), whole.get());
    } else if (whole.get().directory()) {
      match(source, pattern);
    } else {
      throw new DeltaException(
          "PATTERN chooses among the files of a folder, but "
              + source
              + " is a file. Leave it out.");
    }
    return List.copyOf(found.values());
  }

  private void match(Location base, String pattern) throws IOException {
    PathMatcher glob;
    try {
      glob = FileSystems.getDefault().getPathMatcher("glob:" + pattern.replace("[^", "[!"));
    } catch (PatternSyntaxException e) {
      throw new DeltaException(
          "'%s' is no pattern: %s. Use *, ?, [a-z] and {a,b}."
              .formatted(pattern, e.getDescription()));
    }
    int depth = pattern.contains("**") ? Integer.MAX_VALUE : pattern.split("/", -1).length;
    match(base, base, glob, depth);
  }

  private void match(Location base, Location folder, PathMatcher glob, int depth)
      throws IOException {
    for (FileInfo entry : entries(folder)) {
      if (glob.matches(Path.of(base.relativize(entry.location()).orElseThrow()))) {
        add(base, entry);
      } else if (entry.directory() && depth > 1) {
        match(base, entry.location(), glob, depth - 1);
      }
    }
  }

  private void add(Location base, FileInfo named) throws IOException {
    if (named.directory()) {
      for (FileInfo entry : entries(named.location())) {
        if (!entry.directory() || recursive || isPartition(entry.name())) {
          add(base, entry);
        }
      }
    } else if (named.size() > 0) {
      found.put(
          named.location(),
          new SourceFile(named.location(), named.size(), folderValues(base, named.location())));
    }
  }

  private Map<String, @Nullable String> folderValues(Location base, Location file) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (String folder : base.relativize(file.parent()).orElse("").split("/", -1)) {
      if (!recursive && isPartition(folder)) {
        values.putAll(PartitionValues.ofFolders(folder));
      }
    }
    return values;
  }

  private List<FileInfo> entries(Location folder) throws IOException {
    List<FileInfo> entries = storage.list(folder);
    if (entries.stream().anyMatch(entry -> entry.name().equals(DeltaLog.FOLDER))) {
      throw new DeltaException(
          "%s is a Delta table, whose folder also holds rows that were deleted. Use INSERT INTO ... SELECT * FROM delta.`%s`."
              .formatted(folder, folder));
    } else if (entries.stream().anyMatch(entry -> entry.name().equals("_spark_metadata"))) {
      throw new DeltaException(
          "Spark's streaming sink wrote %s, which may also hold the files of failed batches. Name the right ones with FILES."
              .formatted(folder));
    }
    return entries.stream()
        .filter(entry -> !entry.name().startsWith("."))
        // Hadoop's shell is still uploading this file, and will then give it another name.
        .filter(entry -> !entry.name().endsWith("._COPYING_"))
        .filter(
            entry ->
                !entry.name().startsWith("_") || (entry.directory() && isPartition(entry.name())))
        .toList();
  }

  private static boolean isPartition(String folder) {
    return folder.indexOf('=') > 0;
  }

  private static DeltaException absent(Location path) {
    return new DeltaException("There is nothing at " + path + ". Check the path.");
  }
}
