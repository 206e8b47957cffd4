package dev.flinkdelta.sharing.internal.server.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.protocol.TableFeature;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.sharing.internal.server.files.UrlMaker;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the lines of an answer about a table, in the parquet or the delta format. */
final class AnswerWriter {
  /**
   * These features concern only the log, which recipients never read, so answers leave them out.
   */
  private static final List<TableFeature> LOG_FEATURES =
      List.of(TableFeature.V2_CHECKPOINT, TableFeature.VACUUM_PROTOCOL_CHECK);

  /**
   * The properties that readers act on. All others are private to the provider and are not sent.
   */
  private static final Pattern READER_PROPERTY =
      Pattern.compile(
          "delta\\.(columnMapping\\..*|enable(ChangeDataFeed|DeletionVectors|TypeWidening))");

  private final Exchange exchange;
  private final boolean delta;
  private final boolean endAction;

  /** Sets the headers. */
  AnswerWriter(Exchange exchange, long version, boolean delta, boolean endAction) {
    this.exchange = exchange;
    this.delta = delta;
    this.endAction = endAction;
    String scheme = exchange.header("fileidhash").strip().toLowerCase(Locale.ROOT);
    if (!scheme.isEmpty()) {
      if (!scheme.equals("parquet") && !scheme.equals("delta")) {
        throw ApiException.invalid("'fileidhash' must be parquet or delta.");
      }
      exchange.header("fileidhash", scheme);
    }
    version(exchange, version);
    exchange.header("Content-Type", "application/x-ndjson; charset=utf-8");
    exchange.header(
        Capabilities.HEADER,
        "responseformat="
            + (delta ? "delta" : "parquet")
            + (endAction ? ";includeendstreamaction=true" : ""));
    if (endAction) {
      exchange.endWithAction();
    }
  }

  static void version(Exchange exchange, long version) {
    exchange.header("Delta-Table-Version", version);
    exchange.note("version", version);
  }

  void protocol(Protocol protocol, @Nullable Long version) {
    ObjectNode body = Json.object();
    if (delta) {
      Protocol sent =
          new Protocol(
              protocol.minReaderVersion(),
              protocol.minWriterVersion(),
              ofData(protocol.readerFeatures()),
              ofData(protocol.writerFeatures()));
      body.put("version", version).set("deltaProtocol", ActionJson.toNode(sent).get("protocol"));
    } else {
      body.put("minReaderVersion", 1);
    }
    line("protocol", body);
  }

  private static Set<String> ofData(Set<String> features) {
    return features.stream()
        .filter(name -> TableFeature.named(name).filter(LOG_FEATURES::contains).isEmpty())
        .collect(Collectors.toSet());
  }

  void metadata(Metadata metadata, long version) {
    Map<String, String> properties = new HashMap<>();
    if (delta) {
      properties.putAll(metadata.configuration());
      properties.keySet().removeIf(key -> !READER_PROPERTY.matcher(key).matches());
    } else if (TableProperties.CHANGE_DATA_FEED.get(metadata)) {
      properties.put("enableChangeDataFeed", "true");
    }
    ObjectNode body =
        ActionJson.toNode(metadata.withConfiguration(properties)).withObjectProperty("metaData");
    if (delta) {
      body = Json.object().set("deltaMetadata", body);
    } else {
      body.remove("createdTime");
      body.withObjectProperty("format").remove("options");
    }
    line("metaData", body.put("version", version));
  }

  FileLines files(UrlMaker urls) {
    return new FileLines(exchange, urls, delta);
  }

  /**
   * Ends the answer. The Python client fails on an end-of-stream action, so only a client that asks
   * for one, for pages or for a refresh token gets it.
   */
  void end(FileLines files, boolean paged, @Nullable String nextPage, @Nullable String refresh) {
    exchange.note("files", files.count());
    if (endAction || paged || refresh != null) {
      ObjectNode body = Json.object().put("refreshToken", refresh).put("nextPageToken", nextPage);
      if (files.count() > 0) {
        body.put("minUrlExpirationTimestamp", files.expiry());
      }
      line("endStreamAction", body);
    }
  }

  private void line(String kind, ObjectNode body) {
    exchange.line(Json.object().set(kind, body.removeNulls()));
  }
}
