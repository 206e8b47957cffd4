package dev.flinkdelta.sharing.internal.server.files;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.sharing.internal.server.access.Authenticator;
import dev.flinkdelta.sharing.internal.server.access.Recipient;
import dev.flinkdelta.sharing.internal.server.access.Signer;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import dev.flinkdelta.sharing.internal.server.http.Exchange;
import dev.flinkdelta.sharing.internal.server.http.Parameters;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Clock;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.http.ByteRange;

/** Hands out the URLs of files, and serves those that lead to this server. */
public final class FileService implements AutoCloseable {
  private static final int CHUNK_BYTES = 256 << 10;

  private final ServerConfig config;
  private final Signer signer;
  private final Authenticator authenticator;
  private final Clock clock;
  private final Map<TableRef, S3Bucket> buckets = new ConcurrentHashMap<>();

  public FileService(ServerConfig config, Signer signer, Authenticator authenticator, Clock clock) {
    this.config = config;
    this.signer = signer;
    this.authenticator = authenticator;
    this.clock = clock;
  }

  /** Returns the maker of one answer's URLs. They never outlast the recipient's token. */
  public UrlMaker urls(Exchange exchange, Recipient recipient, TableConfig table) {
    Instant now = clock.instant();
    Instant expiry = recipient.cap(now.plus(config.limits().urlLife()));
    AllowedFolders roots = AllowedFolders.served(table);
    if (config.presign()
        && roots.folders().stream().allMatch(f -> f.scheme().matches("s3a?"))
        && !usesVendedCredentials(roots.table())) {
      return presigned(roots, now, expiry);
    }
    String endpoint =
        Objects.requireNonNullElse(
            config.address().publicUrl(), exchange.origin() + config.address().prefix());
    return new SignedUrls(signer, endpoint, recipient, table.name(), expiry);
  }

  /** A URL that such a credential signed would end with it, at a time that we could not state. */
  private static boolean usesVendedCredentials(TableRef table) {
    try {
      return !table.backend().storageOptions(table).equals(table.fsOptions());
    } catch (IOException e) {
      throw new DeltaException("Cannot get the credentials of " + table + ": " + e, e);
    }
  }

  private UrlMaker presigned(AllowedFolders roots, Instant now, Instant expiry) {
    Map<String, S3Signature> byBucket = new HashMap<>();
    for (Location folder : roots.folders()) {
      TableRef bucket = roots.table().at(new Location(folder.scheme(), folder.authority(), ""));
      byBucket.put(
          folder.authority(), buckets.computeIfAbsent(bucket, S3Bucket::new).sign(now, expiry));
    }
    Instant first = Collections.min(byBucket.values().stream().map(S3Signature::expiry).toList());
    return new UrlMaker() {
      @Override
      public byte[] url(byte[] name) {
        Location file = roots.locate(new String(name, UTF_8));
        return requireNonNull(byBucket.get(file.authority())).url(file.path()).getBytes(US_ASCII);
      }

      @Override
      public Instant expiry() {
        return first;
      }
    };
  }

  public static boolean serves(List<String> path) {
    return !path.isEmpty() && path.get(0).equals(SignedUrls.ROUTE);
  }

  public void serve(Exchange exchange, List<String> path) throws IOException {
    // The audit log gets only the start of the path, in case a client put the signature into the
    // rest.
    exchange.note("path", config.address().prefix() + "/" + SignedUrls.ROUTE);
    exchange.expect("GET", "HEAD");
    Parameters query = exchange.query();
    String signature = query.text("signature");
    if (path.size() != 3 || signature == null || !"r".equals(query.text("sp"))) {
      throw invalidUrl();
    }
    SignedUrls.Grant grant =
        SignedUrls.verify(signer, authenticator, path.get(1), path.get(2), signature)
            .filter(genuine -> genuine.recipient().sees(genuine.table().share()))
            .orElseThrow(FileService::invalidUrl);
    exchange.note("recipient", grant.recipient().name());
    exchange.note("table", grant.table());
    exchange.note("file", grant.file());
    if (!clock.instant().isBefore(grant.expiry())) {
      throw ApiException.forbidden("This URL has expired. Query the table again.");
    }
    AllowedFolders roots =
        config
            .share(grant.table().share())
            .flatMap(share -> share.schema(grant.table().schema()))
            .flatMap(schema -> schema.table(grant.table().table()))
            .map(AllowedFolders::served)
            .orElseThrow(FileService::invalidUrl);
    Location location = roots.locate(grant.file());
    try {
      roots.checkInside(location);
      try (ReadableFile file = roots.table().storage().open(location)) {
        send(exchange, file);
      }
    } catch (NoSuchFileException e) {
      throw ApiException.notFound("This file");
    }
  }

  private static ApiException invalidUrl() {
    return ApiException.forbidden("This URL is not valid, or no longer. Query the table again.");
  }

  private static void send(Exchange exchange, ReadableFile file) throws IOException {
    long start = 0;
    long end = file.size();
    String wanted = exchange.header("Range");
    // HTTP lets a server answer several ranges, or those of another unit, with the whole file.
    if (wanted.startsWith("bytes=") && !wanted.contains(",")) {
      List<ByteRange> ranges = ByteRange.parse(List.of(wanted), file.size());
      if (ranges.isEmpty()) {
        exchange.header("Content-Range", "bytes */" + file.size());
        throw new ApiException(416, "INVALID_RANGE", "The file has " + file.size() + " bytes.");
      }
      start = ranges.get(0).first();
      end = ranges.get(0).last() + 1;
      exchange.status(206);
      exchange.header("Content-Range", "bytes " + start + "-" + (end - 1) + "/" + file.size());
    }
    exchange.header("Content-Type", "application/octet-stream");
    exchange.header("Accept-Ranges", "bytes");
    exchange.header("Content-Length", end - start);
    for (long at = start; at < end && exchange.method().equals("GET"); at += CHUNK_BYTES) {
      exchange.write(file.read(at, (int) Math.min(CHUNK_BYTES, end - at)));
    }
  }

  @Override
  public void close() {
    buckets.values().forEach(bucket -> bucket.close());
  }
}
