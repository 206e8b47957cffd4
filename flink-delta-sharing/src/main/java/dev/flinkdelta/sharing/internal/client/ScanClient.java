package dev.flinkdelta.sharing.internal.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.source.internal.spec.Query;
import dev.flinkdelta.source.internal.spec.ReadOptions;
import dev.flinkdelta.source.internal.spec.ScanSpec;
import dev.flinkdelta.source.internal.spec.Versions;
import org.jspecify.annotations.Nullable;

/** Lists the files that one scan needs, and makes sure that they are of the scan's table. */
final class ScanClient {
  private static final int VERSIONS_PER_REQUEST = 100;

  /**
   * All that decides what a scan asks of the server.
   *
   * @param limit the hint for a snapshot, or 0 for none
   */
  record Wanted(
      SharedTable table, String tableId, @Nullable String predicate, int limit, boolean feed) {

    static Wanted by(SharedTable table, ScanSpec spec) {
      Query query = spec.query();
      // A server that ignores the predicate would count rows that do not match towards the limit.
      boolean limited = query.filter().equals(Predicate.TRUE) && query.limit() <= Integer.MAX_VALUE;
      return new Wanted(
          table,
          spec.metadata().id(),
          PredicateHints.of(query.filter(), spec.metadata()),
          limited ? (int) query.limit() : 0,
          spec.options().mode() == ReadOptions.Mode.CHANGE_FEED);
    }
  }

  /** The commits from one version to another, both included. */
  record Range(Listing listing, long from, long to) {}

  private final Wanted wanted;
  private final TableClient client;
  private @Nullable String refreshToken;

  ScanClient(Wanted wanted) {
    SharedTable table = wanted.table();
    this.wanted = wanted;
    this.client = new TableClient(new SharingClient(table.connection(), false), table.name());
    this.refreshToken = table.refreshToken();
  }

  TableClient routes() {
    return client;
  }

  boolean isLimited() {
    return wanted.limit() > 0;
  }

  Versions.Latest latest() {
    Versions.Latest latest = client.latest();
    checkSameTable(latest.metadata());
    return latest;
  }

  /**
   * Lists a version. Without history only a refresh token can ask for one, and the server may then
   * answer with its newest instead.
   */
  Listing snapshot(long version, boolean limited) {
    ObjectNode query = Json.object();
    if (wanted.predicate() != null) {
      query.put("jsonPredicateHints", wanted.predicate());
    }
    if (limited && isLimited()) {
      query.put("limitHint", wanted.limit());
    }
    return checked(
        wanted.table().history() ? client.snapshot(query.put("version", version)) : pinned(query));
  }

  /** Lists a commit, and some of those after it. */
  Range commits(long from, long latest) {
    long to = Math.min(latest, from + VERSIONS_PER_REQUEST - 1);
    if (to > from) {
      try {
        return new Range(checked(client.commits(from, to, wanted.feed())), from, to);
      } catch (RefusedRequestException e) {
        // The server may object only to a later version, and those before that must be read.
        if (!e.isAboutTheRequest()) {
          throw e;
        }
      }
    }
    return new Range(checked(client.commits(from, from, wanted.feed())), from, from);
  }

  private Listing pinned(ObjectNode query) {
    query.put("includeRefreshToken", true);
    Listing listing;
    try {
      listing =
          client.snapshot(
              refreshToken == null ? query : query.deepCopy().put("refreshToken", refreshToken));
    } catch (RefusedRequestException e) {
      if (refreshToken == null || !e.isAboutTheRequest()) {
        throw e;
      }
      listing = client.snapshot(query);
    }
    refreshToken = listing.refreshToken();
    return listing;
  }

  private Listing checked(Listing listing) {
    try {
      checkSameTable(listing.metadata());
      return listing;
    } catch (RuntimeException e) {
      listing.close();
      throw e;
    }
  }

  private void checkSameTable(Metadata metadata) {
    if (!metadata.id().equals(wanted.tableId())) {
      throw new DeltaException(
          "Cannot go on reading "
              + client.table()
              + ": the provider now shares another table under this name. Start the job again"
              + " without its state.");
    }
  }
}
