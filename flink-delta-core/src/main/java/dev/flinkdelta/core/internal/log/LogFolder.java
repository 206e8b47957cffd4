package dev.flinkdelta.core.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the files of a log with requests that do not grow with the log's length.
 *
 * <p>{@code _last_checkpoint} is only a hint. A search that starts there counts only if it finds a
 * whole checkpoint, and otherwise the folder is listed from its start.
 */
final class LogFolder {
  static final String LAST_CHECKPOINT = "_last_checkpoint";

  /** The most names that S3 and HDFS return for one request. */
  static final int PAGE = 1000;

  /** How far time travel looks back for a checkpoint at first, and by how much it widens that. */
  private static final int FIRST_LOOK_BACK = 100;

  private static final int WIDENING = 16;

  /** A shorter log is listed sooner than it is probed. */
  private static final long MIN_PROBED_VERSION = 4000;

  private static final Duration REMEMBERED_FOR = Duration.ofMinutes(1);

  /** The first entries of the folder, which may be all. */
  record Oldest(List<FileInfo> entries, boolean whole) {}

  private record Seen(long checkpoint, long nanos) {
    boolean isStale() {
      return System.nanoTime() - nanos > REMEMBERED_FOR.toNanos();
    }
  }

  /** The checkpoints that this process found lately, which are as good a hint as the file. */
  private static final Map<Location, Seen> SEEN = new ConcurrentHashMap<>();

  private final TableRef table;
  private final Location folder;

  LogFolder(TableRef table) {
    this.table = table;
    this.folder = table.root().child(DeltaLog.FOLDER);
  }

  /** Lists the files that a version needs. Later versions may be left out. */
  LogListing listFor(long version, RatifiedCommits ratified) {
    Seen seen = SEEN.get(folder);
    if (seen != null && !seen.isStale() && seen.checkpoint <= version) {
      Optional<LogListing> recent = seek(seen.checkpoint, version, ratified);
      if (recent.isPresent() && (seen.checkpoint == 0 || recent.get().hasCheckpointFor(version))) {
        return recent.get();
      }
    }
    JsonNode hint = hint();
    long hinted = hint.path("version").asLong(-1);
    if (hinted > 0 && hinted <= version) {
      LogListing recent =
          seek(hinted, version, ratified)
              .or(() -> probe(hint, version, ratified))
              .orElseGet(() -> listWhole(hinted, ratified));
      if (recent.hasCheckpointFor(version)) {
        return recent;
      }
    }
    for (long back = FIRST_LOOK_BACK;
        hinted > version && back < version && back < Integer.MAX_VALUE;
        back *= WIDENING) {
      Optional<LogListing> earlier = seek(version - back, version, ratified);
      if (earlier.isPresent() && earlier.get().hasCheckpointFor(version)) {
        return earlier.get();
      }
    }
    return list(0, version, ratified);
  }

  /** Lists the files of a range of versions, and perhaps later ones. */
  LogListing list(long from, long to, RatifiedCommits ratified) {
    return seek(from, to, ratified).orElseGet(() -> listWhole(from, ratified));
  }

  /** Lists a few files from a version on, if the store can do that in one request. */
  Optional<List<FileInfo>> page(long from, int limit) {
    return after(LogFile.prefix(from), limit);
  }

  /** Lists the folder from its start, a page at a time, until a commit is younger than a time. */
  Oldest oldest(long untilMillis) {
    List<FileInfo> entries = new ArrayList<>();
    Optional<List<FileInfo>> page = after("", PAGE);
    if (page.isEmpty()) {
      return new Oldest(LogIo.call(table, folder, () -> table.storage().list(folder)), true);
    }
    for (List<FileInfo> files = page.get(); ; files = after(last(files), PAGE).orElseThrow()) {
      entries.addAll(files);
      if (files.size() < PAGE || new LogListing(table, files).newestCommitTime() > untilMillis) {
        return new Oldest(entries, files.size() < PAGE);
      }
    }
  }

  /** Returns the content of {@code _last_checkpoint}, which may be absent or half written. */
  JsonNode hint() {
    try {
      return Json.MAPPER.readTree(table.storage().readAll(folder.child(LAST_CHECKPOINT)));
    } catch (IOException e) {
      return Json.object();
    }
  }

  /** Returns empty if the store cannot start a listing at a name. */
  private Optional<LogListing> seek(long from, long to, RatifiedCommits ratified) {
    Optional<List<FileInfo>> page = page(from, PAGE);
    if (page.isEmpty()) {
      return Optional.empty();
    }
    List<FileInfo> files = page.get();
    List<FileInfo> entries = new ArrayList<>(files);
    while (files.size() >= PAGE && !isPast(files.get(files.size() - 1), to)) {
      files = after(last(files), PAGE).orElseThrow();
      entries.addAll(files);
    }
    LogListing listing = new LogListing(table, entries, ratified);
    if (files.size() < PAGE
        && (from == 0 ? listing.latest() >= 0 : !listing.checkpoints().isEmpty())) {
      SEEN.values().removeIf(Seen::isStale);
      long newest = listing.checkpoints().isEmpty() ? 0 : listing.checkpoints().lastKey();
      SEEN.put(folder, new Seen(newest, System.nanoTime()));
    }
    return Optional.of(listing);
  }

  private Optional<LogListing> probe(JsonNode hint, long version, RatifiedCommits ratified) {
    if (folder.isLocal()
        || hint.path("version").asLong() < MIN_PROBED_VERSION
        || table.backend().isCatalogManaged()) {
      return Optional.empty();
    }
    return new LogProbe(table, version)
        .from(hint)
        .map(found -> new LogListing(table, found, ratified));
  }

  private LogListing listWhole(long from, RatifiedCommits ratified) {
    return new LogListing(
        table,
        LogIo.call(table, folder, () -> table.storage().list(folder, LogFile.prefix(from))),
        ratified);
  }

  private Optional<List<FileInfo>> after(String name, int limit) {
    return LogIo.call(table, folder, () -> table.storage().listAfter(folder, name, limit));
  }

  private static boolean isPast(FileInfo file, long version) {
    return LogFile.parse(file).filter(found -> found.version() > version).isPresent();
  }

  private static String last(List<FileInfo> files) {
    return files.get(files.size() - 1).name();
  }
}
