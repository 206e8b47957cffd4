package dev.flinkdelta.sharing.internal.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.UUID;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs Jetty, and turns every failure into the protocol's error or a broken connection. */
public final class HttpListener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpListener.class);
  private static final int MAX_THREADS = 400;
  private static final int MAX_HEADER_BYTES = 16 << 10;

  private final Server server;
  private final ServerConnector connector;

  /** Answers a request, or throws a {@link ApiException}. */
  public interface Routes {
    void answer(Exchange exchange) throws IOException;
  }

  public HttpListener(ServerConfig config, Routes routes, AuditLog audit) {
    QueuedThreadPool threads = new QueuedThreadPool(MAX_THREADS, 4);
    threads.setName("sharing");
    server = new Server(threads);
    HttpConfiguration http = new HttpConfiguration();
    http.setSendServerVersion(false);
    http.setRequestHeaderSize(MAX_HEADER_BYTES);
    // A name may hold a percent sign.
    http.setUriCompliance(
        UriCompliance.DEFAULT.with("NAMES", UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING));
    ServerConfig.Address address = config.address();
    ServerConfig.Ssl ssl = address.ssl();
    if (ssl == null) {
      connector = new ServerConnector(server, new HttpConnectionFactory(http));
    } else {
      // Jetty's check of the host name is off: there is only one certificate, and the client checks
      // it.
      http.addCustomizer(new SecureRequestCustomizer(false));
      connector =
          new ServerConnector(
              server, ServerCertificate.of(ssl, address.host()), new HttpConnectionFactory(http));
    }
    connector.setHost(address.host());
    connector.setPort(address.port());
    connector.setAcceptQueueSize(1024);
    connector.setIdleTimeout(config.limits().idleTimeout().toMillis());
    server.addConnector(connector);
    server.setRequestLog(audit);
    server.setErrorHandler(HttpListener::refuseEarly);
    server.setHandler(
        new Handler.Abstract() {
          @Override
          public boolean handle(Request request, Response response, Callback callback) {
            try {
              run(routes, new Exchange(request, response));
              callback.succeeded();
            } catch (RuntimeException e) {
              callback.failed(e);
            }
            return true;
          }
        });
  }

  public void start() {
    try {
      server.start();
    } catch (Exception e) {
      throw new DeltaException(
          "Cannot listen on %s:%d: %s. Check 'host' and 'port'."
              .formatted(
                  connector.getHost(),
                  connector.getPort(),
                  Objects.requireNonNullElse(e.getCause(), e)),
          e);
    }
  }

  public int port() {
    return connector.getLocalPort();
  }

  public void join() throws InterruptedException {
    server.join();
  }

  private static void run(Routes routes, Exchange exchange) {
    try {
      exchange.header("Cache-Control", "no-store");
      routes.answer(exchange);
      exchange.finish();
    } catch (IOException | RuntimeException e) {
      if (exchange.isDisconnected()) {
        exchange.note("error", "DISCONNECTED");
        throw new IllegalStateException("The client left", e);
      }
      ApiException refusal = e instanceof ApiException meant ? meant : conceal(e, exchange);
      if (!exchange.refuse(refusal)) {
        // Part of the answer was sent, so only breaking the connection tells the client that it is
        // incomplete.
        throw refusal;
      }
    }
  }

  /** A failure's text may hold paths and hidden values, so only the provider gets to read it. */
  private static ApiException conceal(Exception failure, Exchange exchange) {
    String id = UUID.randomUUID().toString();
    LOG.warn("Request {} failed.", id, failure);
    exchange.note("failure", id);
    exchange.note(
        "cause",
        failure instanceof DeltaException ? String.valueOf(failure.getMessage()) : failure);
    return ApiException.internal(
        "The server failed. Its provider finds the cause under " + id + ".");
  }

  /** Answers what Jetty refuses before any route sees it. */
  private static boolean refuseEarly(Request request, Response response, Callback callback) {
    int status = response.getStatus();
    ApiException refusal =
        new ApiException(
            status,
            status == 500 ? "INTERNAL_ERROR" : "MALFORMED_REQUEST",
            HttpStatus.getMessage(status) + ".");
    response.getHeaders().put("Content-Type", "application/json; charset=utf-8");
    response.write(true, ByteBuffer.wrap(Json.write(refusal.body()).getBytes(UTF_8)), callback);
    return true;
  }

  @Override
  public void close() {
    try {
      server.stop();
    } catch (Exception e) {
      LOG.warn("The HTTP server did not stop cleanly.", e);
    }
  }
}
