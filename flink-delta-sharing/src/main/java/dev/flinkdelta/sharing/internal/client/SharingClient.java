package dev.flinkdelta.sharing.internal.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Calls a sharing server as the recipient, and turns its failures into errors with a remedy. */
final class SharingClient {
  /** The preview names of some features, which older tables still use. */
  private static final String PREVIEWS =
      ",typewidening-preview,varianttype-preview,variantshredding-preview";

  private static final String READER_FEATURES =
      Stream.of(TableFeature.values())
          .filter(feature -> feature.readerVersion() > 1)
          .map(feature -> feature.logName().toLowerCase(Locale.ROOT))
          .collect(Collectors.joining(",", "", PREVIEWS));

  /**
   * Reads an answer with status 200. It is called again if it throws a {@link TransientException}.
   */
  interface AnswerReader<T> {
    T read(HttpResponse<ResponseBody> answer) throws IOException;
  }

  private final Connection connection;
  private final Http http;
  private volatile Profile profile;

  SharingClient(Connection connection, boolean planning) {
    this.connection = connection;
    this.http = new Http(connection, planning);
    this.profile = connection.profile();
  }

  Connection connection() {
    return connection;
  }

  List<String> shares() {
    return names("the list of shares", "/shares");
  }

  List<String> schemas(String share) {
    return names("the share " + share, "/shares/" + Http.encode(share) + "/schemas");
  }

  List<String> tables(String share, String schema) {
    return names(
        "the schema " + share + "." + schema,
        "/shares/" + Http.encode(share) + "/schemas/" + Http.encode(schema) + "/tables");
  }

  /** Sends a GET, or with a body, a POST. */
  <T> T call(Object subject, String route, @Nullable ObjectNode body, AnswerReader<T> reader) {
    try {
      return http.retrying(subject, () -> attempt(subject, route, body, reader));
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot read %s from the server at %s: %s. Check the endpoint in %s, or try again later."
              .formatted(subject, profile, e.getMessage(), connection.profileFile()),
          e);
    }
  }

  /** Makes text of the server fit for an error. It may quote the request's tokens. */
  String quote(String text, @Nullable ObjectNode request) {
    String refreshToken = request == null ? "" : request.path("refreshToken").asText("");
    return http.quote(text, List.of(profile.token(), refreshToken));
  }

  /** Parses a part of an answer, without the parser's message, which would quote it. */
  static JsonNode parse(byte[] bytes) throws IOException {
    JsonNode json;
    try {
      json = Json.MAPPER.readTree(bytes);
    } catch (IOException e) {
      if (bytes.length > 0 && bytes[0] == '{') {
        throw new TransientException("the answer was cut short");
      }
      json = null;
    }
    if (json == null || !(json.isObject() || json.isMissingNode())) {
      throw new IOException("its answer is not that of a Delta Sharing server");
    }
    return json;
  }

  private <T> T attempt(
      Object subject, String route, @Nullable ObjectNode body, AnswerReader<T> reader)
      throws IOException {
    Profile used = profile;
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(used.endpoint() + route))
            .header("Authorization", "Bearer " + used.token())
            .header("delta-sharing-capabilities", capabilities());
    if (body != null) {
      request
          .header("Content-Type", "application/json; charset=utf-8")
          .POST(HttpRequest.BodyPublishers.ofString(Json.write(body)));
    }
    HttpResponse<ResponseBody> answer = http.send(request);
    try (ResponseBody content = answer.body()) {
      if (answer.statusCode() == 200) {
        return reader.read(answer);
      }
      String reason = quote(reason(content).replace(used.token(), "***"), body);
      if (answer.statusCode() != 401 || !takeNewToken(used)) {
        throw refusal(subject, answer.statusCode(), reason);
      }
    }
    return attempt(subject, route, body, reader);
  }

  private String capabilities() {
    return "includeendstreamaction=true;responseformat="
        + (connection.format() == SharingOptions.Format.DELTA
            ? "delta;readerfeatures=" + READER_FEATURES
            : "parquet");
  }

  /**
   * Reads the profile file again, and tells whether it has a new token. This lets a job outlive its
   * first token.
   */
  private boolean takeNewToken(Profile refused) {
    Profile current;
    try {
      current = Profile.read(connection.profileFile());
    } catch (DeltaException e) {
      return false;
    }
    if (!current.endpoint().equals(refused.endpoint()) || current.token().equals(refused.token())) {
      return false;
    }
    profile = current;
    return true;
  }

  private static String reason(ResponseBody content) throws InterruptedIOException {
    try {
      return parse(content.rest()).path("message").asText("");
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      return "";
    }
  }

  private RefusedRequestException refusal(Object subject, int status, String reason) {
    Instant expiration = profile.expiration();
    TableRef file = connection.profileFile();
    String remedy =
        switch (status) {
          case 400, 403 -> "Change the read's options, or ask the provider to share more";
          case 401 ->
              "The token in "
                  + file
                  + (expiration != null && expiration.isBefore(Instant.now())
                      ? " expired at " + expiration
                      : " is wrong, expired or revoked")
                  + "; ask the provider for a new profile";
          case 404 ->
              "Check the name and the endpoint in " + file + ", and that it is shared with you";
          default -> "Check the endpoint in " + file;
        };
    return new RefusedRequestException(
        "Cannot read %s: the server answered with status %s%s. %s."
            .formatted(subject, status, reason.isEmpty() ? "" : ": " + reason, remedy),
        status);
  }

  private List<String> names(String subject, String route) {
    List<String> names = new ArrayList<>();
    Set<String> tokens = new HashSet<>();
    String token = "";
    do {
      String page = token.isEmpty() ? route : route + "?pageToken=" + Http.encode(token);
      JsonNode json = call(subject, page, null, answer -> parse(answer.body().rest()));
      json.path("items").forEach(item -> names.add(item.path("name").asText()));
      token = json.path("nextPageToken").asText("");
    } while (goesOn(subject, token, tokens));
    return names;
  }

  /** Tells whether an answer has another page, and refuses pages that go round in a circle. */
  static boolean goesOn(Object subject, String pageToken, Set<String> earlier) {
    if (!earlier.add(pageToken)) {
      throw new DeltaException(
          "Cannot read " + subject + ": the server repeats a page. Report this to the provider.");
    }
    return !pageToken.isEmpty();
  }
}
