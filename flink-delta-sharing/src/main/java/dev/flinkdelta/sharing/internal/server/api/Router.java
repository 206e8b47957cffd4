package dev.flinkdelta.sharing.internal.server.api;

import static java.util.Objects.requireNonNull;

import dev.flinkdelta.sharing.internal.server.access.Authenticator;
import dev.flinkdelta.sharing.internal.server.access.Recipient;
import dev.flinkdelta.sharing.internal.server.access.Signer;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import dev.flinkdelta.sharing.internal.server.config.ShareConfig;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.files.FileService;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import dev.flinkdelta.sharing.internal.server.http.HttpListener;
import dev.flinkdelta.sharing.internal.server.http.Parameters;
import dev.flinkdelta.sharing.internal.server.table.FileLists;
import dev.flinkdelta.sharing.internal.server.table.ServedTable;
import dev.flinkdelta.sharing.internal.server.table.SharedHistory;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The protocol's routes. Each needs a bearer token, except for the route of files, whose URLs are
 * signed instead.
 */
public final class Router implements HttpListener.Routes {
  private final ServerConfig config;
  private final Authenticator authenticator;
  private final Signer signer;
  private final FileService files;
  private final FileLists lists;
  private final Map<TableConfig.Name, ServedTable> tables;

  public Router(
      ServerConfig config,
      Authenticator authenticator,
      Signer signer,
      FileService files,
      FileLists lists,
      Map<TableConfig.Name, ServedTable> tables) {
    this.config = config;
    this.authenticator = authenticator;
    this.signer = signer;
    this.files = files;
    this.lists = lists;
    this.tables = tables;
  }

  @Override
  public void answer(Exchange exchange) throws IOException {
    List<String> path = exchange.path(config.address().prefix());
    if (FileService.serves(path)) {
      files.serve(exchange, path);
      return;
    }
    Recipient recipient = authenticator.admit(exchange);
    ListRoutes listings = new ListRoutes(exchange, recipient, config, signer);
    switch (pattern(path)) {
      case "shares" -> listings.shares();
      case "shares/*" -> listings.share(share(recipient, path));
      case "shares/*/schemas" -> listings.schemas(share(recipient, path));
      case "shares/*/all-tables" -> listings.tables(path.get(1), share(recipient, path).tables());
      case "shares/*/schemas/*/tables" ->
          listings.tables(path.get(1) + "/" + path.get(3), schema(recipient, path).tables());
      case "shares/*/schemas/*/tables/*", "shares/*/schemas/*/tables/*/version" ->
          version(call(exchange, recipient, path, "GET", "HEAD"));
      case "shares/*/schemas/*/tables/*/metadata" ->
          metadata(call(exchange, recipient, path, "GET"));
      case "shares/*/schemas/*/tables/*/query" -> query(call(exchange, recipient, path, "POST"));
      case "shares/*/schemas/*/tables/*/changes" ->
          new ChangeQuery(call(exchange, recipient, path, "GET"), exchange.query(), true).answer();
      case "shares/*/schemas/*/tables/*/temporary-table-credentials" ->
          throw ApiException.forbidden(
              table(recipient, path).name()
                  + " is shared by URL, not by storage credentials. Query it.");
      default -> throw ApiException.notFound("This route");
    }
  }

  /**
   * Returns the route that a path matches. Every second part of a path is a name, such as a
   * share's.
   */
  private static String pattern(List<String> path) {
    return IntStream.range(0, path.size())
        .mapToObj(i -> i % 2 == 0 ? path.get(i).replace('/', ' ') : "*")
        .collect(Collectors.joining("/"));
  }

  /** Another recipient's share looks like one that does not exist. */
  private ShareConfig share(Recipient recipient, List<String> path) {
    return config
        .share(path.get(1))
        .filter(share -> recipient.sees(share.name()))
        .orElseThrow(() -> ApiException.notFound("The share '" + path.get(1) + "'"));
  }

  private ShareConfig.Schema schema(Recipient recipient, List<String> path) {
    return share(recipient, path)
        .schema(path.get(3))
        .orElseThrow(() -> ApiException.notFound("The schema '" + path.get(3) + "'"));
  }

  private TableConfig table(Recipient recipient, List<String> path) {
    return schema(recipient, path)
        .table(path.get(5))
        .orElseThrow(() -> ApiException.notFound("The table '" + path.get(5) + "'"));
  }

  private TableRequest call(
      Exchange exchange, Recipient recipient, List<String> path, String... methods) {
    TableConfig.Name name = table(recipient, path).name();
    exchange.note("table", name);
    exchange.expect(methods);
    SharedHistory timeline = requireNonNull(tables.get(name)).timeline();
    return new TableRequest(exchange, recipient, timeline, config.limits(), signer, files);
  }

  private static void version(TableRequest call) {
    Instant time = call.exchange().query().time("startingTimestamp");
    SharedHistory timeline = call.timeline();
    if (time != null) {
      timeline.requireHistory();
    }
    AnswerWriter.version(
        call.exchange(), time == null ? timeline.latest() : timeline.firstAtOrAfter(time));
  }

  private static void metadata(TableRequest call) {
    long version = call.version(call.exchange().query());
    call.describe(version, call.timeline().at(version), false);
  }

  private void query(TableRequest call) throws IOException {
    Parameters request = call.exchange().body();
    request.atMostOne("version", "timestamp", "startingVersion");
    if (request.has("startingVersion")) {
      new ChangeQuery(call, request, false).answer();
    } else {
      SnapshotQuery.answer(call, request, lists);
    }
  }
}
