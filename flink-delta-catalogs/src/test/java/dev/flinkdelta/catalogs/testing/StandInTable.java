package dev.flinkdelta.catalogs.testing;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** One table of the stand-in: its definition, and the commits that it has ratified. */
final class StandInTable {
  static final List<String> READER_FEATURES =
      List.of("catalogManaged", "v2Checkpoint", "vacuumProtocolCheck", "deletionVectors");
  static final List<String> WRITER_FEATURES =
      Stream.concat(READER_FEATURES.stream(), Stream.of("inCommitTimestamp")).toList();
  private static final int MAX_UNPUBLISHED = 10;
  private static final Map<String, String> DOMAIN_PROPERTIES =
      Map.of(
          // The specification has "delta." before this key, and the real server does not.
          "delta.clustering",
          "clusteringColumns",
          "delta.rowTracking",
          "delta.rowTracking.rowIdHighWaterMark");

  final String format;
  ObjectNode metadata = Json.object();
  private final NavigableMap<Long, JsonNode> commits = new TreeMap<>();
  private long tip;
  private long published;

  StandInTable(String id, String format, JsonNode request) {
    this.format = format;
    metadata.put("table-uuid", id).put("etag", UUID.randomUUID().toString());
    metadata.put("created-time", 1L).put("updated-time", 1L).put("last-commit-version", 0L);
    for (String key :
        List.of("table-type", "location", "columns", "partition-columns", "comment")) {
      metadata.set(key, request.get(key));
    }
    metadata.set("properties", Json.object(Json.map(request.path("properties"))));
    setProtocol(metadata, request.path("protocol"));
    setDomains(metadata, request.path("domain-metadata"));
    setVersion(metadata, 0, request.path("last-commit-timestamp-ms").asLong());
  }

  static Map<String, String> requiredProperties(String id) {
    return Map.of(
        "io.unitycatalog.tableId", id,
        "delta.checkpointPolicy", "v2",
        "delta.enableDeletionVectors", "true",
        "delta.enableInCommitTimestamps", "true",
        "delta.checkpoint.writeStatsAsJson", "true",
        "delta.checkpoint.writeStatsAsStruct", "true");
  }

  /** Tells whether a definition has all that a managed table must have. */
  static boolean meetsRequirements(JsonNode metadata) {
    Map<String, String> has = Json.map(metadata.path("properties"));
    return has.entrySet()
            .containsAll(requiredProperties(metadata.path("table-uuid").asText()).entrySet())
        && WRITER_FEATURES.stream().allMatch(name -> has.containsKey("delta.feature." + name));
  }

  boolean isManaged() {
    return metadata.path("table-type").asText().equals("MANAGED");
  }

  /** The real server deletes a dropped managed table at once, if it is on the local disk. */
  void deleteFiles() {
    if (isManaged() && metadata.path("location").asText().startsWith("file:")) {
      TableRef table = TableRef.of(Location.unescape(metadata.path("location").asText()));
      try {
        table.storage().deleteRecursively(table.root());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  Reply load() {
    ObjectNode body = Json.object();
    body.set("metadata", metadata.deepCopy().without("comment"));
    if (isManaged()) {
      body.put("latest-table-version", tip)
          .putArray("commits")
          .addAll(commits.tailMap(published, false).descendingMap().values());
    }
    return Reply.ok(body);
  }

  /** Applies all updates of a request, or none. */
  Reply update(Request request) {
    JsonNode requirements = request.body().path("requirements");
    if (request.body().path("updates").isEmpty() || requirements.findValue("uuid") == null) {
      return Reply.invalid("An update and the table's id are required.");
    }
    JsonNode etag = requireNonNullElse(requirements.findValue("etag"), metadata.get("etag"));
    if (!requirements.findValue("uuid").equals(metadata.get("table-uuid"))
        || !etag.equals(metadata.get("etag"))) {
      return Reply.error(409, "UpdateRequirementConflictException", "A requirement is not met.");
    }
    ObjectNode changed = metadata.deepCopy();
    for (JsonNode update : request.body().path("updates")) {
      if (!apply(changed, update)) {
        return Reply.invalid("Cannot apply " + update);
      }
    }
    if (isManaged() && request.update("set-protocol").isObject() && !meetsRequirements(changed)) {
      return Reply.invalid("A required feature or property is missing.");
    }
    JsonNode commit = request.update("add-commit").path("commit");
    long backfilled =
        request.update("set-latest-backfilled-version").path("latest-published-version").asLong();
    if (backfilled > tip) {
      return Reply.invalid("That version is not ratified.");
    }
    if (commit.isObject()) {
      long version = commit.path("version").asLong();
      Reply early = check(version, commit, Math.max(published, backfilled));
      if (early != null) {
        return early;
      }
      commits.put(version, commit);
      tip = version;
      if (!changed.equals(metadata)) {
        setVersion(changed, version, commit.path("timestamp").asLong());
      }
    }
    published = Math.max(published, backfilled);
    // The newest commit is remembered even when it is published.
    commits.headMap(Math.min(published, tip - 1), true).clear();
    if (!changed.equals(metadata)) {
      metadata = changed.put("etag", UUID.randomUUID().toString());
    }
    return load();
  }

  /** Returns the answer to a commit that is not to be added, or null. */
  private Reply check(long version, JsonNode commit, long publishedUpTo) {
    if (version <= tip) {
      JsonNode known = commits.get(version);
      return known != null && known.path("file-name").equals(commit.path("file-name"))
          ? load()
          : Reply.error(409, "CommitVersionConflictException", "The version is taken.");
    } else if (version > tip + 1) {
      return Reply.invalid("The commit skips a version.");
    }
    return version - publishedUpTo > MAX_UNPUBLISHED
        ? Reply.error(429, "ResourceExhaustedException", "Too many commits are unpublished.")
        : null;
  }

  private boolean apply(ObjectNode to, JsonNode update) {
    ObjectNode properties = to.withObjectProperty("properties");
    switch (update.path("action").asText()) {
      case "set-properties" -> properties.setAll((ObjectNode) update.get("updates"));
      case "remove-properties" -> properties.remove(Json.strings(update.get("removals")));
      case "set-columns" -> to.set("columns", update.get("columns"));
      case "set-partition-columns" -> to.set("partition-columns", update.get("partition-columns"));
      case "set-table-comment" -> to.set("comment", update.get("comment"));
      case "set-protocol" -> setProtocol(to, update.get("protocol"));
      case "set-domain-metadata" -> setDomains(to, update.get("updates"));
      case "remove-domain-metadata" -> {
        List<String> domains = Json.strings(update.get("domains"));
        domains.forEach(domain -> properties.remove(DOMAIN_PROPERTIES.get(domain)));
        return DOMAIN_PROPERTIES.keySet().containsAll(domains);
      }
      case "update-metadata-snapshot-version" -> {
        setVersion(
            to,
            update.get("last-commit-version").asLong(),
            update.get("last-commit-timestamp-ms").asLong());
        return !isManaged();
      }
      case "add-commit", "set-latest-backfilled-version" -> {
        return isManaged();
      }
      default -> {
        return false;
      }
    }
    return true;
  }

  private static void setProtocol(ObjectNode to, JsonNode protocol) {
    ObjectNode properties = to.withObjectProperty("properties");
    properties.properties().removeIf(entry -> entry.getKey().startsWith("delta.feature."));
    properties.put("delta.minReaderVersion", protocol.path("min-reader-version").asText());
    properties.put("delta.minWriterVersion", protocol.path("min-writer-version").asText());
    for (JsonNode feature : protocol.path("writer-features")) {
      properties.put("delta.feature." + feature.asText(), "supported");
    }
  }

  private static void setDomains(ObjectNode to, JsonNode domains) {
    domains.forEachEntry(
        (domain, configuration) ->
            to.withObjectProperty("properties")
                .put(DOMAIN_PROPERTIES.get(domain), configuration.elements().next().toString()));
  }

  private static void setVersion(ObjectNode to, long version, long timestamp) {
    to.put("last-commit-version", version).put("last-commit-timestamp-ms", timestamp);
    to.withObjectProperty("properties")
        .put("delta.lastUpdateVersion", String.valueOf(version))
        .put("delta.lastCommitTimestamp", String.valueOf(timestamp));
  }
}
