package dev.flinkdelta.sharing.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.testing.Logs;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The protocol's routes that list, and the errors that all routes share. */
class ListingContractTest {
  private static final List<String> TABLE_ROUTES =
      List.of(
          "HEAD ",
          "GET /version",
          "GET /metadata",
          "POST /query",
          "GET /changes?startingVersion=0");

  private static TestServer server;

  @BeforeAll
  static void start(@TempDir Path folder) {
    Logs.create(folder.resolve("t"));
    server =
        new TestServer(
            folder,
            """
            endpoint: /a/b/
            shares:
            - name: Sales.EU
              schemas:
              - name: shop
                tables:
                - {name: orders, location: t, id: 00000000-0000-0000-0000-000000000001}
                - {name: größe+100%, location: t}
              - name: hr
                tables: [{name: gone, location: nowhere, historyShared: true}]
            - {name: second}
            - {name: third, schemas: [{name: empty}]}
            """);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static List<String> pagesOfOne(String path) {
    List<String> items = new ArrayList<>();
    String token = "";
    do {
      JsonNode page = server.get(path + "?maxResults=1&pageToken=" + token).json();
      assertThat(page.get("items")).hasSize(1);
      items.add(page.at("/items/0").toString().replace('"', '\''));
      token = page.path("nextPageToken").asText();
    } while (!token.isEmpty());
    assertThat(server.get(path).json().get("items")).hasSameSizeAs(items);
    return items;
  }

  @Test
  void sharesSchemasAndTablesAreListedWholeOrInPages() {
    assertThat(server.server.endpoint().getPath()).isEqualTo("/a/b");
    assertThat(pagesOfOne("/shares"))
        .containsExactly("{'name':'Sales.EU'}", "{'name':'second'}", "{'name':'third'}");
    assertThat(pagesOfOne("/shares/Sales.EU/schemas"))
        .containsExactly("{'name':'shop','share':'Sales.EU'}", "{'name':'hr','share':'Sales.EU'}");
    List<String> tables = pagesOfOne("/shares/Sales.EU/schemas/shop/tables");
    assertThat(tables)
        .containsExactly(
            "{'name':'orders','schema':'shop','share':'Sales.EU','id':'00000000-0000-0000-0000-000000000001'}",
            "{'name':'größe+100%','schema':'shop','share':'Sales.EU'}");
    assertThat(pagesOfOne("/shares/Sales.EU/all-tables")).hasSize(3).containsAll(tables);
    assertThat(server.get("/shares/third/all-tables").json().toString())
        .isEqualTo("{\"items\":[]}");
  }

  @Test
  void namesIgnoreCaseAndMayBeEscaped() {
    assertThat(server.get("/shares/sales.eu").json().toString())
        .isEqualTo("{\"share\":{\"name\":\"Sales.EU\"}}");
    assertThat(server.get("/shares/SALES.eu/schemas/SHOP/tables/Orders/version").version())
        .isZero();
    String name = URLEncoder.encode("größe+100%", UTF_8);
    assertThat(server.get("/shares/Sales.EU/schemas/shop/tables/" + name + "/version").version())
        .isZero();
  }

  @Test
  void zeroResultsGiveAPageTokenAndBadPagingIsRefused() {
    JsonNode none = server.get("/shares?maxResults=0").json();
    String token = none.get("nextPageToken").asText();
    assertThat(none.get("items")).isEmpty();
    assertThat(server.get("/shares?pageToken=" + token).json().get("items")).hasSize(3);
    for (String path :
        List.of(
            "/shares",
            "/shares/third/schemas",
            "/shares/third/all-tables",
            "/shares/third/schemas/empty/tables")) {
      for (String query :
          List.of(
              "maxResults=-1",
              "maxResults=ten",
              "maxResults=1&maxResults=2",
              "pageToken=x",
              "pageToken=1" + token)) {
        server.get(path + "?" + query).invalid();
      }
    }
    server.get("/shares/third/schemas?pageToken=" + token).invalid();
  }

  private static List<Reply> everyTableRoute(String table, String... headers) {
    return TABLE_ROUTES.stream()
        .map(route -> route.split(" ", 2))
        .map(
            route ->
                server.call(
                    route[0], table + route[1], route[0].equals("POST") ? "{}" : null, headers))
        .toList();
  }

  private static void assertAllRefused(List<Reply> replies, int status, String code) {
    assertThat(replies.get(0).status()).as("HEAD, which has no body").isEqualTo(status);
    replies.stream().skip(1).forEach(reply -> reply.refused(status, code));
    assertThat(replies).allMatch(reply -> reply.header("Delta-Table-Version") == null);
  }

  @Test
  void everyRouteWantsTheToken() {
    String[] wrong = {"Authorization", "Bearer wrong"};
    for (String path :
        List.of(
            "",
            "/third",
            "/third/schemas",
            "/third/all-tables",
            "/third/schemas/empty/tables",
            "/absent")) {
      server.get("/shares" + path, wrong).refused(401, "UNAUTHENTICATED");
      Reply bare = TestServer.send("GET", server.server.endpoint() + "/shares" + path, null);
      bare.refused(401, "UNAUTHENTICATED");
      assertThat(bare.header("WWW-Authenticate")).isEqualTo("Bearer");
    }
    assertAllRefused(
        everyTableRoute("/shares/Sales.EU/schemas/shop/tables/orders", wrong),
        401,
        "UNAUTHENTICATED");
  }

  @Test
  void whatDoesNotExistIs404() {
    for (String path :
        List.of(
            "/x",
            "/x/schemas",
            "/x/all-tables",
            "/x/schemas/shop/tables",
            "/third/schemas/x/tables",
            "/third/other",
            "/Sales.EU/schemas/shop/tables/orders/queries/1")) {
      server.get("/shares" + path).refused(404, "RESOURCE_DOES_NOT_EXIST");
    }
    for (String table :
        List.of(
            "x/schemas/shop/tables/orders",
            "Sales.EU/schemas/x/tables/orders",
            "Sales.EU/schemas/shop/tables/x")) {
      assertAllRefused(everyTableRoute("/shares/" + table), 404, "RESOURCE_DOES_NOT_EXIST");
    }
    TestServer.send("GET", server.server.endpoint().resolve("/").toString(), null)
        .refused(404, "RESOURCE_DOES_NOT_EXIST");
  }

  @Test
  void aBrokenTableIs500AndOnlyTheProviderLearnsWhere() throws Exception {
    List<Reply> replies = everyTableRoute("/shares/Sales.EU/schemas/hr/tables/gone");
    assertAllRefused(replies, 500, "INTERNAL_ERROR");
    String message = replies.get(1).refused(500, "INTERNAL_ERROR");
    assertThat(message).doesNotContain("nowhere");
    String id = message.substring(message.lastIndexOf(' ') + 1, message.length() - 1);
    assertThat(server.audited(id).get("cause").asText()).contains("no Delta table", "nowhere");
    assertThat(server.server.warnings()).singleElement().asString().contains("line 14", "nowhere");
  }

  @Test
  void aWrongMethodAndStorageCredentialsAreRefused() {
    String table = "/shares/Sales.EU/schemas/shop/tables/orders";
    server.call("DELETE", "/shares", null).refused(405, "METHOD_NOT_ALLOWED");
    assertThat(server.get(table + "/query").header("Allow")).isEqualTo("POST");
    server
        .call("POST", table + "/temporary-table-credentials", "{}")
        .refused(403, "PERMISSION_DENIED");
  }
}
