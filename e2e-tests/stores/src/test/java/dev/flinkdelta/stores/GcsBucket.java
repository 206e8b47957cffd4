package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.zip.CRC32C;

/** The objects of one bucket, with the operations of the JSON API of Google Cloud Storage. */
final class GcsBucket {
  static final String NAME = "lake";

  private final NavigableMap<String, Stored> objects = new TreeMap<>();
  private long lastGeneration;

  private record Stored(long generation, byte[] bytes, ObjectNode resource) {}

  record Reply(int status, Map<String, String> headers, byte[] body) {
    static Reply of(int status, ObjectNode json) {
      return new Reply(
          status, Map.of("Content-Type", "application/json"), Json.write(json).getBytes(UTF_8));
    }

    static Reply empty(int status, Map<String, String> headers) {
      return new Reply(status, headers, new byte[0]);
    }

    static Reply error(int status) {
      ObjectNode json = Json.object();
      ObjectNode error = json.putObject("error").put("code", status).put("message", "Refused");
      error.putArray("errors").addObject().put("domain", "global").put("reason", "refused");
      return of(status, json);
    }
  }

  /** Tells whether a request's precondition holds. An absent object has the generation 0. */
  synchronized boolean matches(String name, Map<String, String> query) {
    long generation = objects.containsKey(name) ? objects.get(name).generation() : 0;
    String wanted = query.get("ifGenerationMatch");
    return wanted == null || Long.parseLong(wanted) == generation;
  }

  synchronized Reply insert(String name, byte[] bytes, Map<String, String> query) {
    if (!matches(name, query)) {
      return Reply.error(412);
    }
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    byte[] checksum = ByteBuffer.allocate(4).putInt((int) crc.getValue()).array();
    String now = Instant.now().truncatedTo(ChronoUnit.MILLIS).toString();
    ObjectNode resource =
        Json.object()
            .put("bucket", NAME)
            .put("name", name)
            .put("generation", Long.toString(++lastGeneration))
            .put("metageneration", "1")
            .put("size", Integer.toString(bytes.length))
            .put("crc32c", Base64.getEncoder().encodeToString(checksum))
            .put("timeCreated", now)
            .put("updated", now);
    objects.put(name, new Stored(lastGeneration, bytes, resource));
    return Reply.of(200, resource);
  }

  synchronized Reply get(String name, Map<String, String> query, String range) {
    Stored object = objects.get(name);
    String generation = query.get("generation");
    if (object == null || generation != null && Long.parseLong(generation) != object.generation()) {
      return Reply.error(404);
    } else if (!"media".equals(query.get("alt"))) {
      return Reply.of(200, object.resource());
    } else if (range == null) {
      return new Reply(200, Map.of(), object.bytes());
    }
    int size = object.bytes().length;
    String[] ends = range.substring("bytes=".length()).split("-");
    int first = Integer.parseInt(ends[0]);
    int last = ends.length == 1 ? size - 1 : Math.min(size - 1, Integer.parseInt(ends[1]));
    return first > last
        ? Reply.error(416)
        : new Reply(
            206,
            Map.of("Content-Range", "bytes " + first + "-" + last + "/" + size),
            Arrays.copyOfRange(object.bytes(), first, last + 1));
  }

  synchronized Reply delete(String name, Map<String, String> query) {
    if (!objects.containsKey(name)) {
      return Reply.error(404);
    } else if (!matches(name, query)) {
      return Reply.error(412);
    }
    objects.remove(name);
    return Reply.empty(204, Map.of());
  }

  synchronized Reply move(String from, String to, Map<String, String> query) {
    if (!objects.containsKey(from)) {
      return Reply.error(404);
    }
    return matches(to, query) ? insert(to, objects.remove(from).bytes(), query) : Reply.error(412);
  }

  /** Returns one page, whose token is the last name or prefix on it. */
  synchronized Reply list(Map<String, String> query, int longestPage) {
    String prefix = query.getOrDefault("prefix", "");
    String delimiter = query.get("delimiter");
    String after = query.getOrDefault("pageToken", "");
    int room = Math.min(longestPage, Integer.parseInt(query.getOrDefault("maxResults", "1000")));
    ObjectNode page = Json.object();
    ArrayNode items = page.putArray("items");
    ArrayNode prefixes = page.putArray("prefixes");
    for (String name : objects.tailMap(prefix).keySet()) {
      if (!name.startsWith(prefix)) {
        break;
      }
      int cut = delimiter == null ? -1 : name.indexOf(delimiter, prefix.length());
      String entry = cut < 0 ? name : name.substring(0, cut + 1);
      if (entry.compareTo(after) <= 0) {
        continue;
      } else if (room-- == 0) {
        page.put("nextPageToken", after);
        break;
      }
      if (cut >= 0) {
        prefixes.add(entry);
      }
      if (cut < 0 || entry.equals(name) && "true".equals(query.get("includeTrailingDelimiter"))) {
        items.add(objects.get(name).resource());
      }
      after = entry;
    }
    return Reply.of(200, page);
  }
}
