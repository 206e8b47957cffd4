package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/** A file behind a signed URL, read in ranges. The URL is renewed when the store refuses it. */
final class RemoteFile implements ReadableFile {
  private static final int MAX_RENEWALS = 2;
  private static final int MAX_REDIRECTS = 5;
  private static final int READ = 0;

  /** Gives the file's URL. */
  interface Urls {
    String insteadOf(@Nullable String refused) throws IOException;
  }

  private final Location location;
  private final long size;
  private final Http http;
  private final Urls urls;

  RemoteFile(Location location, long size, Http http, Urls urls) {
    this.location = location;
    this.size = size;
    this.http = http;
    this.urls = urls;
  }

  @Override
  public Location location() {
    return location;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void readFully(long position, byte[] target, int offset, int length) throws IOException {
    if (length == 0) {
      return;
    }
    ByteRange range = new ByteRange(position, ByteBuffer.wrap(target, offset, length));
    String refused = null;
    for (int renewals = 0; ; renewals++) {
      String url = urls.insteadOf(refused);
      int status = http.retrying(location, () -> fetch(url, range));
      if (status == READ) {
        return;
      } else if (renewals == MAX_RENEWALS && status == 404) {
        throw new NoSuchFileException(location.toString());
      } else if (renewals == MAX_RENEWALS) {
        throw new IOException(
            "its store answers with status "
                + status
                + ", also to a new URL. Ask the provider whether your network may reach the store");
      }
      // Stores differ in the status that they give to an expired URL.
      refused = url;
    }
  }

  @Override
  public void close() {}

  private record ByteRange(long first, ByteBuffer target) {
    @Override
    public String toString() {
      return first + "-" + (first + target.remaining() - 1);
    }
  }

  /** Returns {@link #READ}, or the status with which the store refuses. */
  private int fetch(String url, ByteRange range) throws IOException {
    URI uri = Http.parseUrl(url);
    for (int redirects = 0; uri != null && redirects <= MAX_REDIRECTS; redirects++) {
      HttpResponse<ResponseBody> answer =
          http.send(HttpRequest.newBuilder(uri).header("Range", "bytes=" + range));
      try (ResponseBody body = answer.body()) {
        int status = answer.statusCode();
        if (status == 200 || status == 206) {
          read(answer, body, range);
          return READ;
        } else if (status == 416) {
          throw new EOFException("it is shorter than the server said");
        } else if (status / 100 != 3) {
          return status;
        }
      }
      uri = redirected(uri, answer.headers().firstValue("Location").orElse(""));
    }
    throw new IOException("its URL does not lead to a file over HTTP or HTTPS");
  }

  private static void read(HttpResponse<ResponseBody> answer, ResponseBody body, ByteRange range)
      throws IOException {
    boolean partial = answer.statusCode() == 206;
    String sent = answer.headers().firstValue("Content-Range").orElse("");
    if (partial && !sent.startsWith("bytes " + range + "/")) {
      throw new EOFException("its store sent other bytes than those asked for");
    }
    // A store may ignore the range, and send the whole file.
    ByteBuffer target = range.target();
    body.readFully(
        partial ? 0 : range.first(),
        target.array(),
        target.arrayOffset() + target.position(),
        target.remaining());
    if (partial && body.hasMore()) {
      throw new IOException("its store sent more bytes than were asked for");
    }
  }

  /** Returns where a redirect leads, or null if that is not a URL or goes from HTTPS to HTTP. */
  private static @Nullable URI redirected(URI from, String target) {
    try {
      URI to = target.isEmpty() ? null : Http.parseUrl(from.resolve(new URI(target)).toString());
      return to != null && (isEncrypted(to) || !isEncrypted(from)) ? to : null;
    } catch (URISyntaxException e) {
      return null;
    }
  }

  private static boolean isEncrypted(URI uri) {
    return "https".equalsIgnoreCase(uri.getScheme());
  }
}
