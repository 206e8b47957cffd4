package dev.flinkdelta.core.internal.action;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.internal.types.StructType;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Actions as JSON: the lines of a commit, and the shape of a checkpoint's rows. */
public final class ActionJson {
  private ActionJson() {}

  /** Returns an action as one line, without the line break. Fit for versioned state too. */
  public static String write(Action action) {
    return Json.write(toNode(action));
  }

  /** Returns the bytes of a log file. */
  public static Storage.Content lines(List<Action> actions) {
    return out -> {
      for (Action action : actions) {
        out.write((write(action) + "\n").getBytes(UTF_8));
      }
    };
  }

  /** Reads back what {@link #write} gave. */
  public static <T extends Action> T parse(String line, Class<T> type) {
    return type.cast(requireNonNull(fromNode(Json.parse(line))));
  }

  /** Returns the action in a line, or null for a kind that we do not know. */
  public static @Nullable Action fromNode(JsonNode line) {
    for (Map.Entry<String, JsonNode> entry : line.properties()) {
      Action action =
          entry.getValue() instanceof ObjectNode body ? fromBody(entry.getKey(), body) : null;
      if (action != null) {
        return action;
      }
    }
    return null;
  }

  private static @Nullable Action fromBody(String kind, ObjectNode n) {
    return switch (kind) {
      case "add" ->
          new AddFile(
              Json.requiredText(n, "path"),
              partitionValues(n),
              n.path("size").asLong(),
              n.path("modificationTime").asLong(),
              n.path("dataChange").asBoolean(true),
              Json.text(n, "stats"),
              Json.map(n.path("tags")),
              vector(n),
              Json.number(n, "baseRowId"),
              Json.number(n, "defaultRowCommitVersion"),
              Json.text(n, "clusteringProvider"));
      case "remove" ->
          new RemoveFile(
              Json.requiredText(n, "path"),
              partitionValues(n),
              n.hasNonNull("partitionValues") ? n.path("size").asLong(-1) : -1,
              n.path("deletionTimestamp").asLong(),
              n.path("dataChange").asBoolean(true),
              Json.text(n, "stats"),
              Json.map(n.path("tags")),
              vector(n),
              Json.number(n, "baseRowId"),
              Json.number(n, "defaultRowCommitVersion"));
      case "cdc" ->
          new ChangeFile(Json.requiredText(n, "path"), partitionValues(n), n.path("size").asLong());
      case "metaData" -> metadata(n);
      case "protocol" ->
          new Protocol(
              n.path("minReaderVersion").asInt(),
              n.path("minWriterVersion").asInt(),
              new HashSet<>(Json.strings(n.path("readerFeatures"))),
              new HashSet<>(Json.strings(n.path("writerFeatures"))));
      case "txn" ->
          new SetTransaction(
              Json.requiredText(n, "appId"),
              n.path("version").asLong(),
              Json.number(n, "lastUpdated"));
      case "domainMetadata" ->
          new DomainMetadata(
              Json.requiredText(n, "domain"),
              n.path("configuration").asText(""),
              n.path("removed").asBoolean());
      case "commitInfo" -> new CommitInfo(n);
      case "sidecar" ->
          new Sidecar(
              Json.requiredText(n, "path"),
              n.path("sizeInBytes").asLong(),
              n.path("modificationTime").asLong(),
              Json.map(n.path("tags")));
      default -> null;
    };
  }

  private static Map<String, @Nullable String> partitionValues(JsonNode file) {
    return Json.nullableMap(file.path("partitionValues"));
  }

  /** Returns the deletion vector in the body of a file action. */
  public static @Nullable DeletionVector vector(JsonNode file) {
    JsonNode n = file.path("deletionVector");
    if (!n.hasNonNull("storageType")) {
      return null;
    }
    return new DeletionVector(
        Json.requiredText(n, "storageType"),
        Json.requiredText(n, "pathOrInlineDv"),
        n.hasNonNull("offset") ? Integer.valueOf(n.path("offset").asInt()) : null,
        n.path("sizeInBytes").asInt(),
        n.path("cardinality").asLong());
  }

  private static Metadata metadata(JsonNode n) {
    String provider = n.path("format").path("provider").asText("parquet");
    if (!provider.equalsIgnoreCase("parquet")) {
      throw new DeltaException(
          "The data format '" + provider + "' is not supported; only Parquet is.");
    }
    String schema = Json.text(n, "schemaString");
    return new Metadata(
        Json.requiredText(n, "id"),
        Json.text(n, "name"),
        Json.text(n, "description"),
        schema == null ? StructType.of() : SchemaJson.parse(schema),
        Json.strings(n.path("partitionColumns")),
        Json.map(n.path("configuration")),
        Json.number(n, "createdTime"),
        Json.map(n.path("format").path("options")),
        null,
        schema);
  }

  public static ObjectNode toNode(Action action) {
    ObjectNode line = Json.object();
    if (action instanceof AddFile add) {
      ObjectNode n =
          file(line.putObject("add"), add).put("modificationTime", add.modificationTime());
      details(n, add.stats(), add.tags(), add.baseRowId(), add.defaultRowCommitVersion());
      n.put("clusteringProvider", add.clusteringProvider());
    } else if (action instanceof RemoveFile remove) {
      ObjectNode n =
          file(line.putObject("remove"), remove)
              .put("deletionTimestamp", remove.deletionTimestamp())
              .put("extendedFileMetadata", remove.extendedFileMetadata());
      details(
          n, remove.stats(), remove.tags(), remove.baseRowId(), remove.defaultRowCommitVersion());
    } else if (action instanceof ChangeFile change) {
      file(line.putObject("cdc"), change);
    } else if (action instanceof Metadata m) {
      ObjectNode n =
          line.putObject("metaData")
              .put("id", m.id())
              .put("name", m.name())
              .put("description", m.description());
      n.putObject("format")
          .put("provider", "parquet")
          .set("options", Json.object(m.formatOptions()));
      n.put("schemaString", m.schemaText() != null ? m.schemaText() : SchemaJson.write(m.schema()))
          .set("partitionColumns", Json.array(m.partitionColumns()));
      n.set("configuration", Json.object(m.configuration()));
      n.put("createdTime", m.createdTime());
    } else if (action instanceof Protocol p) {
      ObjectNode n =
          line.putObject("protocol")
              .put("minReaderVersion", p.minReaderVersion())
              .put("minWriterVersion", p.minWriterVersion());
      if (p.minReaderVersion() >= Protocol.FEATURES_READER) {
        n.set("readerFeatures", Json.array(p.readerFeatures()));
      }
      if (p.minWriterVersion() >= Protocol.FEATURES_WRITER) {
        n.set("writerFeatures", Json.array(p.writerFeatures()));
      }
    } else if (action instanceof SetTransaction txn) {
      line.putObject("txn")
          .put("appId", txn.appId())
          .put("version", txn.version())
          .put("lastUpdated", txn.lastUpdated());
    } else if (action instanceof DomainMetadata domain) {
      line.putObject("domainMetadata")
          .put("domain", domain.domain())
          .put("configuration", domain.configuration())
          .put("removed", domain.removed());
    } else if (action instanceof CommitInfo info) {
      line.set("commitInfo", info.json().deepCopy());
    } else if (action instanceof Sidecar sidecar) {
      line.putObject("sidecar")
          .put("path", sidecar.path())
          .put("sizeInBytes", sidecar.size())
          .put("modificationTime", sidecar.modificationTime())
          .set("tags", Json.object(sidecar.tags()));
    }
    ((ObjectNode) line.elements().next()).removeNulls();
    return line;
  }

  private static ObjectNode file(ObjectNode n, FileAction file) {
    n.put("path", file.path());
    if (file.size() >= 0) {
      n.set("partitionValues", Json.object(file.partitionValues()));
      n.put("size", file.size());
    }
    return putVector(n, file.deletionVector()).put("dataChange", file.dataChange());
  }

  /** Writes what {@link #vector} reads, and returns the same object. */
  public static ObjectNode putVector(ObjectNode file, @Nullable DeletionVector vector) {
    if (vector != null) {
      file.putObject("deletionVector")
          .put("storageType", vector.storageType())
          .put("pathOrInlineDv", vector.pathOrInlineDv())
          .put("offset", vector.offset())
          .put("sizeInBytes", vector.sizeInBytes())
          .put("cardinality", vector.cardinality())
          .removeNulls();
    }
    return file;
  }

  private static void details(
      ObjectNode n,
      @Nullable String stats,
      Map<String, String> tags,
      @Nullable Long baseRowId,
      @Nullable Long commitVersion) {
    n.put("stats", stats).put("baseRowId", baseRowId).put("defaultRowCommitVersion", commitVersion);
    if (!tags.isEmpty()) {
      n.set("tags", Json.object(tags));
    }
  }
}
