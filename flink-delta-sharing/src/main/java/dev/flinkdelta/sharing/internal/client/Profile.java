package dev.flinkdelta.sharing.internal.client;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.types.Timestamps;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.file.NoSuchFileException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/**
 * A recipient's profile file. No error and no text made here holds the token.
 *
 * @param endpoint without a slash at its end
 */
record Profile(URI endpoint, String token, @Nullable Instant expiration) implements Serializable {
  private static final int MAX_BYTES = 1 << 20;

  static Profile read(TableRef file) {
    try (ReadableFile in = file.storage().open(file.root())) {
      if (in.size() > MAX_BYTES) {
        throw refusal(file, "it is larger than 1 MB, so it is some other file");
      }
      return parse(file, in.read(0, (int) in.size()));
    } catch (NoSuchFileException e) {
      throw new DeltaException("There is no profile file at " + file + ". Check the path.");
    } catch (IOException e) {
      throw new DeltaException("Cannot read the profile " + file + ": " + e, e);
    }
  }

  private static Profile parse(TableRef file, byte[] bytes) {
    JsonNode json;
    try {
      json =
          Json.MAPPER
              .reader()
              .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
              .with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY)
              .readTree(bytes);
    } catch (IOException e) {
      // The parser's own message quotes the file.
      JsonLocation at = e instanceof JsonProcessingException bad ? bad.getLocation() : null;
      throw refusal(
          file, "it is not one JSON object" + (at == null ? "" : ", at line " + at.getLineNr()));
    }
    if (!json.isObject()) {
      throw refusal(file, "it is not one JSON object");
    }
    field(file, json, "shareCredentialsVersion");
    int version = json.path("shareCredentialsVersion").asInt();
    boolean bearer = json.path("type").asText("bearer_token").equalsIgnoreCase("bearer_token");
    if (!bearer || version < 1 || version > 2) {
      throw refusal(
          file,
          bearer
              ? "its 'shareCredentialsVersion' is not 1 or 2, the versions that this connector reads"
              : "its 'type' is not supported; only a profile with a 'bearerToken' is");
    }
    String token = field(file, json, "bearerToken");
    if (!token.chars().allMatch(c -> c > ' ' && c <= '~')) {
      throw refusal(file, "its 'bearerToken' holds a space or a character that no token has");
    }
    return new Profile(endpoint(file, field(file, json, "endpoint")), token, expiration(json));
  }

  private static String field(TableRef file, JsonNode json, String name) {
    String text = json.path(name).asText("").strip();
    if (text.isEmpty()) {
      throw refusal(file, "it has no '" + name + "'");
    }
    return text;
  }

  private static URI endpoint(TableRef file, String text) {
    URI uri = Http.parseUrl(text.replaceFirst("/++$", ""));
    if (uri == null
        || uri.getRawUserInfo() != null
        || uri.getRawQuery() != null
        || uri.getRawFragment() != null) {
      throw refusal(file, "its 'endpoint' is not like https://host/delta-sharing");
    }
    return uri;
  }

  /** The server decides whether a token is good; this time only helps to explain a refusal. */
  private static @Nullable Instant expiration(JsonNode json) {
    try {
      return Timestamps.parse(json.path("expirationTime").asText(""), ZoneOffset.UTC);
    } catch (DateTimeException e) {
      return null;
    }
  }

  private static DeltaException refusal(TableRef file, String cause) {
    return new DeltaException(
        "Cannot use the profile " + file + ": " + cause + ". Ask the provider for a new file.");
  }

  @Override
  public String toString() {
    return endpoint.toString();
  }
}
