package dev.flinkdelta.core.internal.log;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The totals of a version's live files, which its checksum file holds beside the metadata.
 *
 * @param tableId tells a table from an earlier one in the same folder
 */
record VersionChecksum(String tableId, long version, long files, long bytes) {
  /**
   * In our commits of these kinds, each add is of a file that is not live, and each remove of one
   * that is.
   */
  private static final Pattern COUNTABLE =
      Pattern.compile(
          "WRITE|STREAMING UPDATE|MERGE|UPDATE|DELETE|TRUNCATE|OPTIMIZE|REORG|COPY INTO|(CREATE|REPLACE) .*");

  /** Our commits of these kinds add live files again, with the sizes that they had. */
  private static final Pattern IN_PLACE = Pattern.compile("ROW TRACKING (UN)?BACKFILL");

  /** Counts by replaying the log. */
  static VersionChecksum count(Snapshot snapshot) {
    LongSummaryStatistics sizes = new LongSummaryStatistics();
    snapshot.files().drain(file -> sizes.accept(file.size()));
    return new VersionChecksum(
        snapshot.metadata().id(), snapshot.version(), sizes.getCount(), sizes.getSum());
  }

  /** Reads any writer's checksum file. One that is absent, damaged or another table's is empty. */
  static Optional<VersionChecksum> read(DeltaLog log, String tableId, long version)
      throws IOException {
    JsonNode json = readJson(log.table(), location(log, version));
    return tableId.equals(json.path("metadata").path("id").textValue())
            && json.path("numFiles").isIntegralNumber()
            && json.path("tableSizeBytes").isIntegralNumber()
        ? Optional.of(
            new VersionChecksum(
                tableId,
                version,
                json.path("numFiles").asLong(),
                json.path("tableSizeBytes").asLong()))
        : Optional.empty();
  }

  private static JsonNode readJson(TableRef table, Location file) throws IOException {
    try {
      return Json.MAPPER.readTree(table.storage().readAll(file));
    } catch (NoSuchFileException | JsonProcessingException e) {
      return Json.object();
    }
  }

  private static Location location(DeltaLog log, long version) {
    return log.folder().child(LogFile.prefix(version) + ".crc");
  }

  /**
   * Tells whether a checksum file was written for another commit of the same version, as happens
   * when someone deletes the newest commits and leaves their checksums.
   */
  static boolean isLeftOver(JsonNode checksum, Commit commit) {
    String named = Json.text(checksum, "txnId");
    return named != null && !named.equals(commit.info().txnId());
  }

  /**
   * Returns the totals after the next commit, or empty if its actions alone do not prove them. The
   * protocol lets a writer add a live file again, or remove one twice.
   */
  Optional<VersionChecksum> plus(Commit next) {
    List<AddFile> adds = next.all(AddFile.class);
    List<RemoveFile> removes = next.all(RemoveFile.class);
    String operation = Objects.requireNonNullElse(next.info().operation(), "");
    boolean ours = next.info().tags().containsKey(CommitInfo.ACTION_COUNT_TAG);
    if ((adds.isEmpty() && removes.isEmpty()) || (ours && IN_PLACE.matcher(operation).matches())) {
      return Optional.of(new VersionChecksum(tableId, next.version(), files, bytes));
    }
    // Rows that are not new, and come from no removed file, are in a file that is already live.
    boolean addsAgain = removes.isEmpty() && !adds.stream().allMatch(AddFile::dataChange);
    boolean countable =
        next.version() == 0 || (!addsAgain && COUNTABLE.matcher(operation).matches());
    if (!ours || !countable || !removes.stream().allMatch(RemoveFile::extendedFileMetadata)) {
      return Optional.empty();
    }
    return Optional.of(
        new VersionChecksum(
            tableId,
            next.version(),
            files + adds.size() - removes.size(),
            bytes
                + adds.stream().mapToLong(AddFile::size).sum()
                - removes.stream().mapToLong(RemoveFile::size).sum()));
  }

  /**
   * Writes the checksum file of our own commit. It leaves out the {@code txn} entries, of which
   * each reader expires another set.
   */
  void write(Snapshot snapshot, Commit commit) throws IOException {
    ObjectNode json =
        Json.object()
            .put("txnId", commit.info().txnId())
            .put("tableSizeBytes", bytes)
            .put("numFiles", files)
            .put("numMetadata", 1)
            .put("numProtocol", 1)
            .put("inCommitTimestampOpt", commit.info().inCommitTimestamp());
    ArrayNode domains = json.removeNulls().putArray("domainMetadata");
    snapshot.domains().forEach(domain -> domains.add(body(domain)));
    json.set("metadata", body(snapshot.metadata()));
    json.set("protocol", body(snapshot.protocol()));
    Storage.Content content =
        Storage.Content.of((Json.write(json) + "\n").getBytes(StandardCharsets.UTF_8));
    Location file = location(snapshot.log(), version);
    try {
      snapshot.table().storage().putIfAbsent(file, content);
    } catch (FileAlreadyExistsException e) {
      if (isLeftOver(readJson(snapshot.table(), file), commit)) {
        snapshot.table().storage().put(file, content);
      }
    }
  }

  private static JsonNode body(Action action) {
    return ActionJson.toNode(action).elements().next();
  }
}
