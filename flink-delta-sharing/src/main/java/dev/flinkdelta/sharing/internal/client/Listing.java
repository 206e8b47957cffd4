package dev.flinkdelta.sharing.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A server's answer about a snapshot or a range of commits. It is taken in whole before any of it
 * is used, so one that is cut short is simply asked for again; its files stay off the heap.
 */
final class Listing implements AutoCloseable {
  private static final long FROM_THE_START = Long.MIN_VALUE;

  /** A file, and where to find it again. */
  record Entry(long place, ListedFile file) {}

  private final TableRef table;
  private final boolean snapshot;
  private final RecordStore files = new RecordStore();
  private final NavigableMap<Long, JsonNode> metadata = new TreeMap<>();
  private final NavigableMap<Long, JsonNode> protocols = new TreeMap<>();
  private boolean hasPage;
  private long complete;
  private long version;
  private long timestamp;
  private @Nullable String refreshToken;

  Listing(TableRef table, boolean snapshot) {
    this.table = table;
    this.snapshot = snapshot;
  }

  /**
   * Takes in a page, in place of what an earlier try left, and returns the token of the next page
   * or the empty string.
   *
   * @param enough the number of files after which the rest is not wanted
   */
  String readPage(HttpResponse<ResponseBody> answer, long enough, UnaryOperator<String> quote)
      throws IOException {
    files.truncate(complete);
    if (!hasPage) {
      metadata.clear();
      protocols.clear();
      timestamp = 0;
      version = versionOf(answer);
    }
    JsonNode end = null;
    long count = 0;
    for (byte[] bytes; count < enough && (bytes = answer.body().line()) != null; ) {
      JsonNode line = SharingClient.parse(bytes);
      if (ListedFile.KINDS.keySet().stream().anyMatch(line::hasNonNull)) {
        files.append(bytes);
        timestamp = Math.max(timestamp, line.path("file").path("timestamp").asLong());
        count++;
      } else if (line.hasNonNull("endStreamAction")) {
        end = line.path("endStreamAction");
      } else {
        note(metadata, line.path("metaData"));
        note(protocols, line.path("protocol"));
      }
    }
    String error = end == null ? null : Json.text(end, "errorMessage");
    if (error != null) {
      throw new TransientException("it broke off its answer: " + quote.apply(error));
    } else if (metadata.isEmpty()
        || protocols.isEmpty()
        || (end == null && count < enough && promisesEnd(answer))) {
      throw new TransientException("the answer was cut short");
    }
    if (end != null && end.hasNonNull("refreshToken")) {
      refreshToken = end.path("refreshToken").asText();
    }
    hasPage = true;
    complete = files.size();
    return end == null ? "" : end.path("nextPageToken").asText("");
  }

  /** Returns the version in an answer's header, or -1 without one. */
  static long versionOf(HttpResponse<ResponseBody> answer) {
    String text = answer.headers().firstValue("Delta-Table-Version").orElse("").strip();
    return text.matches("\\d{1,18}") ? Long.parseLong(text) : -1;
  }

  /** Returns the snapshot's version, or the first of the range; -1 if the server does not tell. */
  long version() {
    return version;
  }

  /** Returns the snapshot's time in epoch milliseconds, or 0 if the server does not tell. */
  long timestamp() {
    return timestamp;
  }

  @Nullable String refreshToken() {
    return refreshToken;
  }

  Metadata metadata() {
    return metadataAt(FROM_THE_START);
  }

  /** Returns the metadata in force at a version, once it is known that we can read that version. */
  Metadata metadataAt(long at) {
    JsonNode protocol = protocols.floorEntry(at).getValue();
    if (protocol.has("deltaProtocol")) {
      Protocols.checkReadable(
          table.root(), action("protocol", protocol.path("deltaProtocol"), Protocol.class));
    } else if (protocol.path("minReaderVersion").asInt() > 1) {
      throw new DeltaException(
          "Cannot read "
              + table
              + ": it needs more than the parquet format of the server's answer can express. Set"
              + " 'responseFormat' to 'delta', or ask the provider to upgrade the server.");
    }
    JsonNode wrapper = metadata.floorEntry(at).getValue();
    Metadata parsed = action("metaData", unwrapped(wrapper), Metadata.class);
    // The parquet format has this property without its prefix.
    String feed = parsed.configuration().get("enableChangeDataFeed");
    return feed == null || wrapper.has("deltaMetadata")
        ? parsed
        : parsed.withProperty("delta.enableChangeDataFeed", feed);
  }

  /** Returns the files in the server's order. Closing them closes the listing. */
  CloseableIterator<Entry> entries() {
    AtomicLong next = new AtomicLong();
    return CloseableIterator.pulling(
        () -> {
          long place = next.get();
          if (place == complete) {
            return null;
          }
          byte[] line = lineAt(place);
          next.set(RecordStore.after(place, line));
          return new Entry(place, parse(line));
        },
        this::close);
  }

  ListedFile fileAt(long place) {
    return parse(lineAt(place));
  }

  @Override
  public void close() {
    files.close();
  }

  private byte[] lineAt(long place) {
    try {
      return files.read(place);
    } catch (IOException e) {
      throw new DeltaException("Cannot read back the list of the files of " + table + ": " + e, e);
    }
  }

  private ListedFile parse(byte[] line) {
    JsonNode first = unwrapped(metadata.firstEntry().getValue());
    try {
      return ListedFile.parse(
          Json.parse(new String(line, UTF_8)),
          snapshot ? version : -1,
          !first.path("partitionColumns").isEmpty());
    } catch (DeltaException e) {
      throw malformed(e.getMessage());
    }
  }

  private <T extends Action> T action(String kind, JsonNode body, Class<T> type) {
    Action action;
    try {
      action = ActionJson.fromNode(Json.object().set(kind, body));
    } catch (DeltaException e) {
      throw malformed(e.getMessage());
    }
    if (action == null) {
      throw malformed("its " + kind + " is not an object");
    }
    return type.cast(action);
  }

  private DeltaException malformed(@Nullable String cause) {
    return new DeltaException(
        "Cannot use the server's answer for %s (%s). Report this to the provider."
            .formatted(table, cause));
  }

  private static JsonNode unwrapped(JsonNode wrapper) {
    return wrapper.has("deltaMetadata") ? wrapper.path("deltaMetadata") : wrapper;
  }

  /**
   * Records a protocol or metadata line. The first of each applies from the first version, and
   * later pages repeat it.
   */
  private static void note(NavigableMap<Long, JsonNode> byVersion, JsonNode action) {
    if (action.isObject()) {
      byVersion.putIfAbsent(FROM_THE_START, action);
      byVersion.putIfAbsent(action.path("version").asLong(FROM_THE_START), action);
    }
  }

  private static boolean promisesEnd(HttpResponse<ResponseBody> answer) {
    return String.join(";", answer.headers().allValues("delta-sharing-capabilities"))
        .replace(" ", "")
        .toLowerCase(Locale.ROOT)
        .contains("includeendstreamaction=true");
  }
}
