package dev.flinkdelta.catalogs.internal.unity;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import io.unitycatalog.client.ApiClient;
import io.unitycatalog.client.ApiException;
import io.unitycatalog.client.api.SchemasApi;
import io.unitycatalog.client.api.TablesApi;
import io.unitycatalog.client.delta.api.DeltaTablesApi;
import io.unitycatalog.client.delta.api.DeltaTemporaryCredentialsApi;
import io.unitycatalog.client.delta.serde.DeltaDataTypeModule;
import io.unitycatalog.client.retry.JitterDelayRetryPolicy;
import io.unitycatalog.client.retry.RetryPolicy;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Predicate;

/**
 * The connection to one catalog: it signs requests, repeats those that may be repeated, and turns
 * failures into errors without secrets.
 *
 * <p>All handles of a process that have the same settings share one client, and so its token and
 * storage credentials. It needs no closing: its threads end when no handle refers to it.
 */
final class UnityClient implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String API = "/api/2.1/unity-catalog";
  private static final int LONGEST_MESSAGE = 500;
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);
  private static final RetryPolicy RETRIES =
      JitterDelayRetryPolicy.builder().maxAttempts(7).initDelayMs(100).build();
  private static final Map<UnitySettings, WeakReference<UnityClient>> OPEN = new WeakHashMap<>();

  final UnitySettings settings;
  final transient SchemasApi schemas;
  final transient TablesApi anyTables;
  final transient DeltaTablesApi tables;
  final transient DeltaTemporaryCredentialsApi vending;
  final transient CredentialCache credentials = new CredentialCache(System::currentTimeMillis);
  private final transient UnityLogin login;

  interface Request<T> {
    T send() throws ApiException;
  }

  private record Serialized(UnitySettings settings) implements Serializable {
    Object readResolve() {
      return of(settings);
    }
  }

  private UnityClient(UnitySettings settings) {
    this.settings = settings;
    this.login = new UnityLogin(settings, READ_TIMEOUT);
    ApiClient api = connect(settings.uri()).setRequestInterceptor(login::sign);
    this.schemas = new SchemasApi(api);
    this.anyTables = new TablesApi(api);
    this.tables = new DeltaTablesApi(api);
    this.vending = new DeltaTemporaryCredentialsApi(api);
  }

  static synchronized UnityClient of(UnitySettings settings) {
    WeakReference<UnityClient> known = OPEN.get(settings);
    UnityClient client = known == null ? null : known.get();
    if (client == null) {
      client = new UnityClient(settings);
      // The entry lasts as long as its key, which must be the one that the new client holds.
      OPEN.remove(settings);
      OPEN.put(settings, new WeakReference<>(client));
    }
    return client;
  }

  /** Tells whether text can be one part of a name. Any other could address another object. */
  static boolean isName(String text) {
    return text.matches("[^./\\\\\\s\\p{Cntrl}]{1,255}");
  }

  String catalog() {
    return settings.catalog();
  }

  /** Sends a request that does no harm twice, until it is answered or seven tries have failed. */
  <T> T call(Request<T> request) throws IOException {
    return repeat(request, UnityException::mayPass);
  }

  /** Sends a request that must not take effect twice, and repeats it only if it was throttled. */
  <T> T change(Request<T> request) throws IOException {
    return repeat(request, failure -> failure.status() == 429);
  }

  /** As {@link #call}, but gives empty for an object that does not exist. */
  <T> Optional<T> find(Request<T> request) throws IOException {
    try {
      return Optional.of(call(request));
    } catch (UnityException e) {
      if (e.isAbsent()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Sends a request so that it takes effect at most once. */
  <T> T once(Request<T> request) throws IOException {
    try {
      return send(request);
    } catch (UnityException e) {
      if (e.status() != 401 || !settings.usesOauth()) {
        throw e;
      }
      login.forget();
      return send(request);
    }
  }

  private <T> T repeat(Request<T> request, Predicate<UnityException> worthIt) throws IOException {
    for (int attempt = 1; ; attempt++) {
      try {
        return once(request);
      } catch (UnityException e) {
        if (!worthIt.test(e) || attempt == RETRIES.maxAttempts()) {
          throw e;
        }
      }
      try {
        Thread.sleep(RETRIES.sleepTime(attempt).toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw cancelled();
      }
    }
  }

  private <T> T send(Request<T> request) throws IOException {
    login.refresh();
    try {
      return request.send();
    } catch (ApiException e) {
      throw Thread.currentThread().isInterrupted() ? cancelled() : describe(e);
    }
  }

  private InterruptedIOException cancelled() {
    return new InterruptedIOException("A request to " + settings + " was cancelled");
  }

  private UnityException describe(ApiException failure) {
    int status = failure.getCode();
    if (status == UnityException.NO_REPLY) {
      Throwable cause = requireNonNullElse(failure.getCause(), failure);
      // A parser's message quotes the reply.
      String why = cause instanceof JacksonException ? "not Unity's JSON" : cause.toString();
      return new UnityException(
          "%s gave no usable reply (%s). Check 'uri' and the network"
              .formatted(settings, login.redact(why)),
          status,
          "");
    }
    JsonNode error = errorIn(requireNonNullElse(failure.getResponseBody(), ""));
    String type = error.path("type").asText(error.path("error_code").asText());
    String said = login.redact((type + " " + error.path("message").asText()).strip());
    String remedy =
        switch (status) {
          case 401 -> ". Check that the token or the OAuth client is right and has not expired";
          case 403 -> ". Have the privilege granted in the catalog";
          case 404 -> type.isEmpty() ? ". Check 'uri', and that the server has the Delta API" : "";
          default -> "";
        };
    return new UnityException(
        "%s answered %d (%s)%s"
            .formatted(
                settings,
                status,
                said.substring(0, Math.min(said.length(), LONGEST_MESSAGE)),
                remedy),
        status,
        type);
  }

  /** The Delta API nests its error, and the older API does not. A proxy may send anything. */
  private static JsonNode errorIn(String body) {
    try {
      JsonNode json = Json.parse(body);
      return json.path("error").isObject() ? json.path("error") : json;
    } catch (DeltaException notJson) {
      return Json.object();
    }
  }

  /** The library's own builder would repeat commits unseen, and open a client for each API. */
  private static ApiClient connect(URI server) {
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(Duration.ofSeconds(10))
            .build();
    ApiClient api =
        new ApiClient() {
          @Override
          public HttpClient getHttpClient() {
            return http;
          }
        };
    api.updateBaseUri(server.toString().replaceFirst("(" + API + ")?/*$", API));
    return api.setObjectMapper(api.getObjectMapper().registerModule(new DeltaDataTypeModule()))
        .setReadTimeout(READ_TIMEOUT);
  }

  private Object writeReplace() {
    return new Serialized(settings);
  }

  @Override
  public String toString() {
    return settings.toString();
  }
}
