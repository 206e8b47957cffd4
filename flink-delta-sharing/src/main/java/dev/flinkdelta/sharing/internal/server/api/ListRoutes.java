package dev.flinkdelta.sharing.internal.server.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.sharing.internal.server.access.Recipient;
import dev.flinkdelta.sharing.internal.server.access.Signer;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import dev.flinkdelta.sharing.internal.server.config.ShareConfig;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import dev.flinkdelta.sharing.internal.server.http.Parameters;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Answers the routes that list shares, schemas and tables, a page at a time. */
final class ListRoutes {
  private static final int MAX_RESULTS = 500;

  private final Exchange exchange;
  private final Recipient recipient;
  private final ServerConfig config;
  private final Signer signer;

  ListRoutes(Exchange exchange, Recipient recipient, ServerConfig config, Signer signer) {
    this.exchange = exchange;
    this.recipient = recipient;
    this.config = config;
    this.signer = signer;
  }

  void shares() {
    page(
        "shares",
        config.shares().stream()
            .filter(share -> recipient.sees(share.name()))
            .map(ListRoutes::describe));
  }

  void share(ShareConfig share) {
    exchange.expect("GET");
    exchange.json(Json.object().set("share", describe(share)));
  }

  void schemas(ShareConfig share) {
    page(
        "schemas " + share.name(),
        share.schemas().stream()
            .map(schema -> Json.object().put("name", schema.name()).put("share", share.name())));
  }

  void tables(String owner, List<TableConfig> tables) {
    page(
        "tables " + owner,
        tables.stream()
            .map(TableConfig::name)
            .map(
                name ->
                    Json.object()
                        .put("name", name.table())
                        .put("schema", name.schema())
                        .put("share", name.share())
                        .put("id", name.id())
                        .removeNulls()));
  }

  private static ObjectNode describe(ShareConfig share) {
    return Json.object().put("name", share.name());
  }

  private void page(String subject, Stream<ObjectNode> items) {
    exchange.expect("GET");
    Parameters request = exchange.query();
    List<ObjectNode> all = items.toList();
    Signer.SignedTokens pages =
        signer.tokens(recipient, "pageToken", subject, config.limits().pageTokenLife());
    long size = Objects.requireNonNullElse(request.number("maxResults", 0), Long.MAX_VALUE);
    int start = (int) Math.min(all.size(), pages.open(request).stream().findFirst().orElse(0L));
    int end = (int) Math.min(all.size(), start + Math.min(size, MAX_RESULTS));
    ObjectNode body = Json.object();
    body.putArray("items").addAll(all.subList(start, end));
    if (end < all.size()) {
      body.put("nextPageToken", pages.seal(end));
    }
    exchange.json(body);
  }
}
