package dev.flinkdelta.sharing.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ref.WeakReference;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.security.cert.CertificateException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends requests, and sends them again where that may help. Its failures name no URL, and have none
 * of the JDK's as their cause, since a file's URL is a credential.
 */
final class Http {
  private static final Logger LOG = LoggerFactory.getLogger(Http.class);
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(30);
  private static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(5);
  private static final int MAX_QUOTED = 500;

  /**
   * Planning retries only briefly: a user is waiting, and an address that refuses connections is
   * probably mistyped.
   */
  private static final int CONNECT_RETRIES_IN_PLANNING = 2;

  /**
   * The reference is weak, because a client's thread would keep the class loader of a job's jar
   * alive.
   */
  private static WeakReference<HttpClient> shared = new WeakReference<>(null);

  /** One try of a request, which also reads the answer. */
  interface Attempt<T> {
    T run() throws IOException;
  }

  private final HttpClient client = sharedClient();
  private final Connection connection;
  private final boolean planning;

  Http(Connection connection, boolean planning) {
    this.connection = connection;
    this.planning = planning;
  }

  /** Returns any answer that does not ask for another try. The caller closes its body. */
  HttpResponse<ResponseBody> send(HttpRequest.Builder request) throws IOException {
    Duration timeout = connection.timeout();
    HttpResponse<ResponseBody> response;
    try {
      response =
          client.send(
              request.timeout(timeout).header("User-Agent", "flink-delta").build(),
              head -> new ResponseBody(timeout));
    } catch (InterruptedException e) {
      throw interrupted();
    } catch (ConnectException | HttpConnectTimeoutException e) {
      throw new TransientException("it cannot be reached", Duration.ZERO, false);
    } catch (HttpTimeoutException e) {
      throw new TransientException("it did not answer within 'sharing.timeout'");
    } catch (IOException e) {
      if (ExceptionUtils.findThrowable(e, CertificateException.class).isPresent()) {
        throw new IOException(
            "its certificate is not for this host, or not in the JVM's trust store"
                + " (javax.net.ssl.trustStore)");
      }
      throw new TransientException("the connection failed: " + quote(e.toString(), List.of()));
    }
    int status = response.statusCode();
    if (status == 408 || status == 429 || (status >= 500 && status != 501)) {
      response.body().close();
      Duration pause = retryAfter(response.headers().firstValue("Retry-After").orElse(""));
      throw new TransientException("it answered with status " + status, pause, true);
    }
    return response;
  }

  /**
   * Runs an attempt until it ends without a {@link TransientException}, or the retries are used up.
   */
  <T> T retrying(Object subject, Attempt<T> attempt) throws IOException {
    long backoff = connection.minBackoff().toMillis();
    for (int retries = 0; ; retries++) {
      try {
        return attempt.run();
      } catch (TransientException e) {
        if (retries >= connection.maxRetries()
            || (planning && !e.connected() && retries >= CONNECT_RETRIES_IN_PLANNING)) {
          throw new IOException(
              e.getMessage()
                  + (retries == 0 ? "" : ", in the last of " + (retries + 1) + " tries"));
        }
        long jittered = backoff - ThreadLocalRandom.current().nextLong(backoff / 4 + 1);
        long pause = Math.max(jittered, e.retryAfter().toMillis());
        LOG.warn("A request for {} is sent again in {} ms: {}.", subject, pause, e.getMessage());
        sleep(pause);
        backoff = Math.max(backoff, Math.min(2 * backoff, MAX_BACKOFF.toMillis()));
      }
    }
  }

  /** Makes another party's text fit for an error: one short line, without secrets or URLs. */
  String quote(String text, List<String> secrets) {
    String safe = text.replace(connection.profile().token(), "***");
    for (String secret : secrets) {
      safe = secret.isEmpty() ? safe : safe.replace(secret, "***");
    }
    safe = safe.replaceAll("(?i)https?://\\S+", "(a URL)").replaceAll("\\p{Cntrl}+", " ").strip();
    safe = safe.length() > MAX_QUOTED ? safe.substring(0, MAX_QUOTED) + "…" : safe;
    return safe.endsWith(".") ? safe.substring(0, safe.length() - 1) : safe;
  }

  /** Reads the header's seconds or date. */
  static Duration retryAfter(String header) {
    String text = header.strip();
    Duration asked;
    try {
      asked =
          text.matches("\\d{1,15}")
              ? Duration.ofSeconds(Long.parseLong(text))
              : Duration.between(
                  Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(text, Instant::from));
    } catch (DateTimeException e) {
      return Duration.ZERO;
    }
    return asked.compareTo(MAX_RETRY_AFTER) > 0 ? MAX_RETRY_AFTER : asked;
  }

  /** Returns null unless the text is an HTTP or HTTPS URL. */
  static @Nullable URI parseUrl(String text) {
    try {
      URI uri = new URI(text);
      return text.matches("(?is)https?:.*") && uri.getHost() != null && uri.getPort() <= 0xFFFF
          ? uri
          : null;
    } catch (URISyntaxException e) {
      return null;
    }
  }

  /** Escapes one segment of a path, or one value of a query. */
  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException("the request was cancelled");
  }

  private static void sleep(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** It follows no redirect, which could take the token to another host. */
  private static synchronized HttpClient sharedClient() {
    HttpClient known = shared.get();
    if (known == null) {
      known =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .connectTimeout(CONNECT_TIMEOUT)
              .build();
      shared = new WeakReference<>(known);
    }
    return known;
  }
}
