package dev.flinkdelta.sharing.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.action.RemoveFile;
import dev.flinkdelta.core.internal.json.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A file in a server's answer, in either format.
 *
 * @param action names its file and its deletion vector by keys that stay the same from one answer
 *     to the next, so splits, checkpoints and errors never hold a URL
 * @param urls by those keys
 * @param version of the commit or snapshot, or -1 if the server does not tell
 * @param timestamp of that version in epoch milliseconds, or 0 if the server does not tell
 * @param expiration of the URLs, likewise
 */
record ListedFile(
    FileAction action, Map<String, String> urls, long version, long timestamp, long expiration) {

  /** The names under which a line may hold a file, and what the Delta log calls each. */
  static final Map<String, String> KINDS =
      Map.of("file", "add", "add", "add", "remove", "remove", "cdf", "cdc");

  private static final Pattern PLAIN_ID = Pattern.compile("[\\w-]{1,128}");

  /**
   * Reads a line that has one of the {@link #KINDS}.
   *
   * @param snapshot the version of the snapshot that is listed, or -1 among commits
   */
  static ListedFile parse(JsonNode line, long snapshot, boolean partitioned) {
    String name = KINDS.keySet().stream().filter(line::hasNonNull).findFirst().orElseThrow();
    JsonNode wrapper = line.path(name);
    boolean delta = wrapper.has("deltaSingleAction");
    JsonNode single = wrapper.path("deltaSingleAction");
    String kind =
        delta
            ? Stream.of("remove", "cdc").filter(single::hasNonNull).findFirst().orElse("add")
            : Objects.requireNonNull(KINDS.get(name));
    if (!((delta ? single.path(kind) : wrapper) instanceof ObjectNode body)) {
      throw new DeltaException("a file has no action");
    }
    long version = snapshot >= 0 ? snapshot : wrapper.path("version").asLong(-1);
    String key = key(Json.requiredText(wrapper, "id"));
    Map<String, String> urls = new HashMap<>();
    urls.put(key, Json.requiredText(body, delta ? "path" : "url"));
    body.put("path", key);
    // Old writers' removes have neither, which matters only if their rows are wanted.
    boolean hasValues = body.hasNonNull("partitionValues");
    long size = body.path("size").asLong(wrapper.path("size").asLong(-1));
    body.put("size", hasValues || !partitioned ? size : -1);
    if (!hasValues) {
      body.putObject("partitionValues");
    }
    if (body.get("deletionVector") instanceof ObjectNode vector
        && !vector.path("storageType").asText("i").equals("i")) {
      if (!vector.path("storageType").asText().equals("p")) {
        throw new DeltaException("a deletion vector has no URL");
      }
      String id = Json.text(wrapper, "deletionVectorFileId");
      String vectorKey = "vector-" + (id == null ? key + "-" + kind + "-" + version : key(id));
      urls.put(vectorKey, Json.requiredText(vector, "pathOrInlineDv"));
      vector.put("pathOrInlineDv", vectorKey);
    }
    FileAction action =
        (FileAction) Objects.requireNonNull(ActionJson.fromNode(Json.object().set(kind, body)));
    if (version < 0 || (action.size() < 0 && !(action instanceof RemoveFile))) {
      throw new DeltaException("a file lacks its version, its size or its partition values");
    }
    return new ListedFile(
        action,
        urls,
        version,
        wrapper.path("timestamp").asLong(),
        wrapper.path("expirationTimestamp").asLong());
  }

  /** An id is any text, but a key has to pass as the name of a file. */
  private static String key(String id) {
    return PLAIN_ID.matcher(id).matches()
        ? id
        : UUID.nameUUIDFromBytes(id.getBytes(UTF_8)).toString();
  }

  @Override
  public String toString() {
    return action.path();
  }
}
