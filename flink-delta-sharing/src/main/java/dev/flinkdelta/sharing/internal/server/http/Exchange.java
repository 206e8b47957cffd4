package dev.flinkdelta.sharing.internal.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.storage.Location;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.regex.Pattern;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Fields;

/** One request and its answer, which is sent as it is written. */
public final class Exchange {
  private static final int MAX_BODY_BYTES = 1 << 20;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final ObjectWriter ASCII =
      Json.MAPPER.writer().with(JsonWriteFeature.ESCAPE_NON_ASCII);
  private static final byte[] LINE_END = {'\n'};

  private final Request request;
  private final Response response;
  private final ObjectNode notes = Json.object();
  private ByteBuffer buffer = ByteBuffer.allocate(0);
  private boolean endsWithAction;
  private boolean disconnected;

  Exchange(Request request, Response response) {
    this.request = request;
    this.response = response;
    request.setAttribute(AuditLog.NOTES, notes);
    // The timeout is for a silent client, not for the time it takes to replay a large log.
    request.addIdleTimeoutListener(timeout -> false);
  }

  public String method() {
    return request.getMethod();
  }

  /** Refuses any other method. */
  public void expect(String... methods) {
    if (!List.of(methods).contains(method())) {
      header("Allow", String.join(", ", methods));
      throw new ApiException(
          405, "METHOD_NOT_ALLOWED", "Use " + String.join(" or ", methods) + ".");
    }
  }

  /** Returns the decoded parts of the path after a prefix. */
  public List<String> path(String prefix) {
    String path = request.getHttpURI().getPath();
    List<String> parts = Pattern.compile("/").splitAsStream(path).map(Location::unescape).toList();
    if (parts.contains("..") || parts.contains(".")) {
      throw ApiException.malformed("A path must not hold '.' or '..'.");
    } else if (!path.startsWith(prefix + "/")) {
      throw ApiException.notFound("This route");
    }
    int skipped = (int) prefix.chars().filter(c -> c == '/').count() + 1;
    return parts.subList(Math.min(skipped, parts.size()), parts.size());
  }

  /** Returns the scheme, host and port by which the client reached the server. */
  public String origin() {
    return (request.isSecure() ? "https://" : "http://") + request.getHttpURI().getAuthority();
  }

  /** Returns a request header, or the empty string. */
  public String header(String name) {
    return String.join(";", request.getHeaders().getValuesList(name));
  }

  /** Sets a header of the answer. */
  public void header(String name, Object value) {
    response.getHeaders().put(name, value.toString());
  }

  public Parameters query() {
    Fields fields;
    try {
      fields = Request.extractQueryParameters(request);
    } catch (RuntimeException e) {
      throw ApiException.malformed("The query string is not valid percent-encoded UTF-8.");
    }
    ObjectNode values = Json.object();
    for (Fields.Field field : fields) {
      if (field.getValues().size() > 1) {
        throw ApiException.invalid("A query parameter is given twice.");
      }
      values.put(field.getName(), field.getValue());
    }
    return new Parameters(values);
  }

  public Parameters body() {
    byte[] bytes = {};
    try {
      if (request.getLength() <= MAX_BODY_BYTES) {
        // The stream is left open, because closing it with bytes unread would fail the exchange.
        bytes = Content.Source.asInputStream(request).readNBytes(MAX_BODY_BYTES + 1);
      }
    } catch (IOException | RuntimeException e) {
      throw ApiException.malformed("The request's body did not arrive whole.");
    }
    if (Math.max(bytes.length, request.getLength()) > MAX_BODY_BYTES) {
      throw new ApiException(413, "REQUEST_TOO_LARGE", "A request's body can have at most 1 MiB.");
    }
    return Parameters.parse(new String(bytes, UTF_8));
  }

  /** Adds a field to the audit line. */
  public void note(String field, Object value) {
    notes.putPOJO(field, value instanceof Number ? value : value.toString());
  }

  public void status(int status) {
    response.setStatus(status);
  }

  public void json(JsonNode body) {
    header("Content-Type", "application/json; charset=utf-8");
    write(encode(body));
  }

  /** Says that the client looks for an end-of-stream action, which can then carry a failure. */
  public void endWithAction() {
    endsWithAction = true;
  }

  public void line(JsonNode line) {
    write(encode(line));
    write(LINE_END);
  }

  /**
   * Returns JSON in ASCII, because the Python client ends a line at any of Unicode's line breaks.
   */
  public static byte[] encode(JsonNode json) {
    try {
      return ASCII.writeValueAsBytes(json);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void write(byte[] bytes) {
    if (bytes.length > buffer.remaining()) {
      if (buffer.position() > 0) {
        send(false);
      }
      if (bytes.length > buffer.capacity()) {
        buffer = ByteBuffer.allocate(Math.max(BUFFER_BYTES, bytes.length));
      }
    }
    buffer.put(bytes);
  }

  void finish() {
    send(true);
  }

  boolean isDisconnected() {
    return disconnected;
  }

  /**
   * Replaces the answer with an error. Returns false if too much of the answer was sent already.
   */
  boolean refuse(ApiException refusal) {
    note("error", refusal.code());
    if (!response.isCommitted()) {
      buffer.clear();
      response.getHeaders().remove("Content-Length");
      response.getHeaders().remove("Delta-Table-Version");
      if (refusal.status() != 416) {
        response.getHeaders().remove("Content-Range");
      }
      if (refusal.status() == 401) {
        header("WWW-Authenticate", "Bearer");
      } else if (refusal.status() == 503) {
        header("Retry-After", 5);
      }
      // A body that is left unread ends the connection, and the client must know before it sends
      // more.
      if (!request.consumeAvailable()) {
        header("Connection", "close");
      }
      status(refusal.status());
      json(refusal.body());
    } else if (endsWithAction) {
      ObjectNode line = Json.object();
      line.putObject("endStreamAction")
          .put("errorMessage", refusal.getMessage())
          .put("httpStatusErrorCode", refusal.status());
      line(line);
    } else {
      return false;
    }
    finish();
    return true;
  }

  private void send(boolean last) {
    try {
      Content.Sink.write(response, last, buffer.flip());
      buffer.clear();
    } catch (IOException e) {
      disconnected = true;
      throw new UncheckedIOException(e);
    }
  }
}
