package dev.flinkdelta.sharing.internal.server.api;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.CloseableIterator;
import dev.flinkdelta.sharing.internal.server.access.Signer;
import dev.flinkdelta.sharing.internal.server.files.UrlMaker;
import dev.flinkdelta.sharing.internal.server.http.Parameters;
import dev.flinkdelta.sharing.internal.server.table.FileLists;
import dev.flinkdelta.sharing.internal.server.table.ServedFile;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Answers a query for the files of one version.
 *
 * <p>A page is a range of {@linkplain ServedFile#rank ranks}, because the order in which a log
 * gives its files changes with each checkpoint.
 */
final class SnapshotQuery {
  private SnapshotQuery() {}

  static void answer(TableRequest call, Parameters request, FileLists lists) throws IOException {
    request.atMostOne("version", "timestamp", "refreshToken");
    Signer.SignedTokens pages =
        call.pageTokens(
            "snapshot",
            request,
            "version",
            "timestamp",
            "predicateHints",
            "jsonPredicateHints",
            "limitHint");
    Signer.SignedTokens refreshes =
        call.signer()
            .tokens(
                call.recipient(),
                "refreshToken",
                call.timeline().identity(),
                call.limits().refreshTokenLife());
    List<Long> page = pages.open(request);
    List<Long> pinned = page.isEmpty() ? refreshes.open(request) : page;
    boolean travels = request.has("version") || request.has("timestamp");
    if (travels) {
      call.timeline().requireHistory();
    }
    long version = pinned.isEmpty() ? call.version(request) : pinned.get(0);
    Snapshot snapshot = call.timeline().at(version);
    Hints hints = new Hints(request, snapshot.metadata(), call.limits());
    long pageSize = call.pageSize(request);
    boolean paged = pageSize < Long.MAX_VALUE;
    String refresh = request.flag("includeRefreshToken") ? refreshes.seal(version) : null;

    try (FileLists.FileList list = lists.open(call.table(), snapshot)) {
      UrlMaker urls = call.urls();
      AnswerWriter answer = call.describe(version, snapshot, true);
      FileLines lines = answer.files(urls);
      if (travels) {
        lines.at(version, call.timeline().timestampOf(version));
      }
      long from = page.isEmpty() ? 0 : page.get(1);
      long to = paged ? pageEnd(list, hints, from, pageSize) : Long.MAX_VALUE;
      long wanted = page.isEmpty() ? hints.limit() : page.get(2);
      try (CloseableIterator<ServedFile> files = list.files()) {
        while (wanted > 0 && files.hasNext()) {
          ServedFile file = files.next();
          if ((!paged || (file.rank() >= from && file.rank() < to)) && hints.mightMatch(file)) {
            lines.write(FileLines.Kind.LIVE, file);
            wanted -= hints.matchingRows(file);
          }
        }
      }
      boolean more = wanted > 0 && to < Long.MAX_VALUE;
      answer.end(lines, paged, more ? pages.seal(version, to, wanted) : null, refresh);
    }
  }

  /** Returns the rank at which the next page starts, or the greatest long if there is none. */
  private static long pageEnd(FileLists.FileList list, Hints hints, long from, long size)
      throws IOException {
    PriorityQueue<Long> lowest = new PriorityQueue<>(Comparator.reverseOrder());
    try (CloseableIterator<ServedFile> files = list.files()) {
      while (files.hasNext()) {
        ServedFile file = files.next();
        long rank = file.rank();
        if (rank >= from
            && (lowest.size() <= size || rank < lowest.element())
            && hints.mightMatch(file)) {
          lowest.add(rank);
          if (lowest.size() > size + 1) {
            lowest.remove();
          }
        }
      }
    }
    // Files of equal rank are never split between pages, so each page must advance by at least one
    // rank.
    return lowest.size() > size ? Math.max(from + 1, lowest.element()) : Long.MAX_VALUE;
  }
}
