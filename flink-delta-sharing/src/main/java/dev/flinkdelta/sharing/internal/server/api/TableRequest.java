package dev.flinkdelta.sharing.internal.server.api;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.sharing.internal.server.access.Recipient;
import dev.flinkdelta.sharing.internal.server.access.Signer;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.files.FileService;
import dev.flinkdelta.sharing.internal.server.files.UrlMaker;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import dev.flinkdelta.sharing.internal.server.http.Parameters;
import dev.flinkdelta.sharing.internal.server.table.SharedHistory;
import java.time.Instant;
import java.util.Objects;

/** An authenticated request about one table, with the services needed to answer it. */
record TableRequest(
    Exchange exchange,
    Recipient recipient,
    SharedHistory timeline,
    ServerConfig.Limits limits,
    Signer signer,
    FileService files) {

  TableConfig table() {
    return timeline.config();
  }

  UrlMaker urls() {
    return files.urls(exchange, recipient, table());
  }

  /**
   * Returns page tokens that are valid only while the given fields of the request stay the same.
   */
  Signer.SignedTokens pageTokens(String kind, Parameters request, String... fields) {
    String subject = kind + " " + timeline.identity() + " " + request.digest(fields);
    return signer.tokens(recipient, "pageToken", subject, limits.pageTokenLife());
  }

  /**
   * Returns the most files on a page. There is no limit for a client that did not ask for pages.
   */
  long pageSize(Parameters request) {
    Long wanted = request.number("maxFiles", 1);
    if (wanted == null && !request.has("pageToken")) {
      return Long.MAX_VALUE;
    }
    return Math.min(limits.pageSize(), Objects.requireNonNullElse(wanted, Long.MAX_VALUE));
  }

  /** Returns the version that a request's version or timestamp asks for, or the latest. */
  long version(Parameters request) {
    request.atMostOne("version", "timestamp");
    Long version = request.number("version", 0);
    Instant time = request.time("timestamp");
    if (version == null && time == null) {
      return timeline.latest();
    }
    timeline.requireHistory();
    return version != null ? version : timeline.asOf(requireNonNull(time));
  }

  /** Starts an answer about one version with its protocol and metadata. */
  AnswerWriter describe(long version, Snapshot snapshot, boolean hasFiles) {
    Capabilities client = Capabilities.of(exchange);
    boolean delta =
        client.chooseDelta(
            table().name(), Capabilities.needs(snapshot.protocol(), snapshot.metadata()));
    AnswerWriter answer =
        new AnswerWriter(exchange, version, delta, hasFiles && client.endAction());
    answer.protocol(snapshot.protocol(), null);
    answer.metadata(snapshot.metadata(), version);
    return answer;
  }
}
