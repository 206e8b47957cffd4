package dev.flinkdelta.sharing.internal.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.source.internal.spec.Versions;
import dev.flinkdelta.table.internal.command.PointInTime;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The routes of one shared table. The caller closes each listing. */
final class TableClient {
  /**
   * When only metadata is wanted, the request hints at one file. If a server ignores the hint,
   * reading stops after this many.
   */
  private static final int FILES_WITH_A_HEAD = 100;

  private final SharingClient client;
  private final SharedName name;
  private final TableRef table;

  TableClient(SharingClient client, SharedName name) {
    this.client = client;
    this.name = name;
    this.table = name.on(client.connection().profile());
  }

  TableRef table() {
    return table;
  }

  long latestVersion() {
    return version("");
  }

  /** Returns the first version at or after a time. */
  long firstVersionFrom(Instant time) {
    return version("?startingTimestamp=" + Http.encode(time.toString()));
  }

  Versions.Latest latest() {
    try (Listing listing =
        list(table, true, Long.MAX_VALUE, page -> new Request("/metadata", null))) {
      return new Versions.Latest(listing.version(), listing.metadata());
    }
  }

  /** Returns the table at a point of its history. Not every server's metadata route can do so. */
  Versions.Latest at(PointInTime point) {
    ObjectNode query = Json.object().put("limitHint", 1);
    if (point instanceof PointInTime.Version version) {
      query.put("version", version.number());
    } else {
      query.put("timestamp", ((PointInTime.Time) point).instant().toString());
    }
    try (Listing listing = query(query, FILES_WITH_A_HEAD)) {
      return new Versions.Latest(listing.version(), listing.metadata());
    }
  }

  Listing snapshot(ObjectNode query) {
    return query(query, Long.MAX_VALUE);
  }

  /** Lists the added and removed files of some commits, or their change feed. */
  Listing commits(long from, long to, boolean changeFeed) {
    String changes =
        "/changes?includeHistoricalMetadata=true&includeHistoricalProtocol=true&startingVersion="
            + (from + "&endingVersion=" + to);
    ObjectNode query =
        Json.object()
            .put("startingVersion", from)
            .put("endingVersion", to)
            .put("includeHistoricalProtocol", true);
    Listing listing =
        list(
            (from == to ? "version " : "versions " + from + " to ") + to + " of " + table,
            false,
            Long.MAX_VALUE,
            page ->
                changeFeed
                    ? new Request(
                        page.isEmpty() ? changes : changes + "&pageToken=" + Http.encode(page),
                        null)
                    : queryPage(query, page));
    return requireVersion(listing, from, listing.version() <= from);
  }

  private Listing query(ObjectNode query, long enough) {
    Listing listing = list(table, true, enough, page -> queryPage(query, page));
    long asked = query.path("version").asLong(listing.version());
    return requireVersion(listing, asked, listing.version() == asked);
  }

  private record Request(String route, @Nullable ObjectNode body) {}

  private static Request queryPage(ObjectNode query, String page) {
    ObjectNode body = query.deepCopy();
    if (!page.isEmpty()) {
      body.put("pageToken", page).remove(List.of("includeRefreshToken", "refreshToken"));
    }
    return new Request("/query", body);
  }

  private Listing list(
      Object subject, boolean snapshot, long enough, Function<String, Request> requestOfPage) {
    Listing listing = new Listing(table, snapshot);
    try {
      Set<String> pages = new HashSet<>();
      String page = "";
      do {
        Request request = requestOfPage.apply(page);
        page =
            client.call(
                subject,
                name.route() + request.route(),
                request.body(),
                answer -> {
                  if (snapshot) {
                    versionIn(answer);
                  }
                  return listing.readPage(
                      answer, enough, text -> client.quote(text, request.body()));
                });
      } while (enough == Long.MAX_VALUE && SharingClient.goesOn(table, page, pages));
      return listing;
    } catch (RuntimeException e) {
      listing.close();
      throw e;
    }
  }

  private Listing requireVersion(Listing listing, long asked, boolean matches) {
    if (!matches) {
      listing.close();
      throw new DeltaException(
          "Cannot read version %s of %s: the server answered with version %s in its place. Ask the provider which versions it keeps."
              .formatted(asked, table, listing.version()));
    }
    return listing;
  }

  private long version(String parameters) {
    return client.call(
        table,
        name.route() + "/version" + parameters,
        null,
        answer -> {
          answer.body().rest();
          return versionIn(answer);
        });
  }

  private static long versionIn(HttpResponse<ResponseBody> answer) throws IOException {
    long version = Listing.versionOf(answer);
    if (version < 0) {
      throw new IOException("its answer names no version, as a Delta Sharing server's would");
    }
    return version;
  }
}
