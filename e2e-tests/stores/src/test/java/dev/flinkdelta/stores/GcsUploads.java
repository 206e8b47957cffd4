package dev.flinkdelta.stores;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.stores.GcsBucket.Reply;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The JSON API's uploads. An object appears, and its precondition counts, with its last byte. */
final class GcsUploads {
  private static final Pattern RANGE = Pattern.compile("bytes (?:\\*|(\\d+)-\\d+)/(\\*|\\d+)");

  private final GcsBucket bucket;
  private final List<Session> sessions = new ArrayList<>();

  private static final class Session {
    final ByteArrayOutputStream received = new ByteArrayOutputStream();
    final Map<String, String> query;
    Reply outcome;

    Session(Map<String, String> query) {
      this.query = query;
    }
  }

  GcsUploads(GcsBucket bucket) {
    this.bucket = bucket;
  }

  /** Takes the resource and the content in one request. */
  Reply multipart(Map<String, String> query, byte[] body) {
    String text = new String(body, ISO_8859_1);
    String[] parts = text.split(Pattern.quote(text.substring(0, text.indexOf("\r\n"))));
    String name = Json.parse(new String(content(parts[1]), UTF_8)).path("name").asText();
    return bucket.insert(name, content(parts[2]), query);
  }

  private static byte[] content(String part) {
    return part.substring(part.indexOf("\r\n\r\n") + 4, part.length() - 2).getBytes(ISO_8859_1);
  }

  /** Starts a resumable upload, whose address is that of this request with an id. */
  synchronized Reply start(String url, Map<String, String> query) {
    if (!bucket.matches(query.get("name"), query)) {
      return Reply.error(412);
    }
    sessions.add(new Session(query));
    return Reply.empty(200, Map.of("Location", url + "&upload_id=" + (sessions.size() - 1)));
  }

  /** Takes a chunk, or tells how far the upload is. One that has ended repeats its outcome. */
  synchronized Reply resume(String id, String contentRange, byte[] chunk) {
    Session session = sessions.get(Integer.parseInt(id));
    Matcher range = RANGE.matcher(contentRange);
    ByteArrayOutputStream received = session.received;
    if (session.outcome != null) {
      return session.outcome;
    } else if (!range.matches()
        || range.group(1) != null && Integer.parseInt(range.group(1)) != received.size()) {
      return Reply.error(400);
    }
    received.writeBytes(chunk);
    if (range.group(2).equals(Integer.toString(received.size()))) {
      session.outcome =
          bucket.insert(session.query.get("name"), received.toByteArray(), session.query);
      return session.outcome;
    }
    return Reply.empty(
        308, received.size() == 0 ? Map.of() : Map.of("Range", "bytes=0-" + (received.size() - 1)));
  }
}
