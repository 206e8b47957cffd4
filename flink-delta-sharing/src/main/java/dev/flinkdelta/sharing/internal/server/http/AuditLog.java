package dev.flinkdelta.sharing.internal.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.json.Json;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.RequestLog;
import org.eclipse.jetty.server.Response;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a line of JSON for each request. Headers and query strings, which hold secrets, stay out.
 */
public final class AuditLog implements RequestLog, AutoCloseable {
  static final String NOTES = AuditLog.class.getName();

  private static final Logger LOG = LoggerFactory.getLogger(AuditLog.class);
  private static final int MAX_PATH = 1000;

  private final @Nullable OutputStream file;
  private final Clock clock;

  /** Appends to a file, or to standard error for null. */
  public AuditLog(@Nullable Path path, Clock clock) {
    this.clock = clock;
    try {
      // Unlike a channel, this stream survives the interrupt of a thread that writes to it.
      this.file = path == null ? null : new FileOutputStream(path.toFile(), true);
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot write the audit log " + e.getMessage() + ". Check 'auditLog'.", e);
    }
  }

  @Override
  public void log(Request request, Response response) {
    String path = String.valueOf(request.getHttpURI().getPath());
    ObjectNode line =
        Json.object()
            .put("time", clock.instant().truncatedTo(ChronoUnit.MILLIS).toString())
            .put("client", Request.getRemoteAddr(request))
            .put("method", request.getMethod())
            .put("path", path.substring(0, Math.min(path.length(), MAX_PATH)))
            .put("status", response.getStatus())
            .put("bytes", Response.getContentBytesWritten(response))
            .put("millis", (System.nanoTime() - request.getBeginNanoTime()) / 1_000_000);
    if (request.getAttribute(NOTES) instanceof ObjectNode notes) {
      line.setAll(notes);
    }
    write(Json.write(line) + "\n");
  }

  private synchronized void write(String line) {
    try {
      (file == null ? System.err : file).write(line.getBytes(UTF_8));
    } catch (IOException e) {
      System.err.print("Cannot write to the audit log (" + e.getMessage() + "): " + line);
    }
  }

  @Override
  public synchronized void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      LOG.warn("Cannot close the audit log.", e);
    }
  }
}
