package dev.flinkdelta.sharing.internal.server.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.sharing.internal.server.access.Hashes;
import java.net.URI;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/**
 * Presigns GET requests with AWS Signature Version 4, for one bucket at one moment.
 *
 * <p>The SDK's presigner builds a whole request for each URL. An answer may hold a million URLs, so
 * this class computes only the two hashes that differ between them.
 */
final class S3Signature {
  private static final String ALGORITHM = "AWS4-HMAC-SHA256";
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final MessageDigest sha256 = Hashes.sha256();
  private final Mac mac;
  private final String origin;
  private final String bucketPath;
  private final String query;
  private final String requestEnd;
  private final String signedStart;
  private final Instant expiry;

  S3Signature(
      URI bucket,
      String region,
      String keyId,
      String secret,
      @Nullable String session,
      Instant now,
      Instant until) {
    String time = TIME.format(now);
    String day = time.substring(0, 8);
    String scope = day + "/" + region + "/s3/aws4_request";
    long seconds = Math.max(1, until.getEpochSecond() - now.getEpochSecond());
    // Clients leave a scheme's own port out of the Host header, which is signed.
    int usualPort = bucket.getScheme().equals("https") ? 443 : 80;
    String host = bucket.getRawAuthority().replaceFirst(":" + usualPort + "$", "");
    mac =
        Hashes.hmac(
            Hashes.derive(("AWS4" + secret).getBytes(UTF_8), day, region, "s3", "aws4_request"));
    origin = bucket.getScheme() + "://" + host;
    bucketPath = bucket.getRawPath();
    query =
        "X-Amz-Algorithm="
            + ALGORITHM
            + "&X-Amz-Credential="
            + escape(keyId + "/" + scope, false)
            + "&X-Amz-Date="
            + time
            + "&X-Amz-Expires="
            + seconds
            + (session == null ? "" : "&X-Amz-Security-Token=" + escape(session, false))
            + "&X-Amz-SignedHeaders=host";
    requestEnd = "\n" + query + "\nhost:" + host + "\n\nhost\nUNSIGNED-PAYLOAD";
    signedStart = ALGORITHM + "\n" + time + "\n" + scope + "\n";
    expiry = Instant.ofEpochSecond(now.getEpochSecond() + seconds);
  }

  /** Returns the URL of an object, given its key after a slash. */
  String url(String key) {
    HexFormat hex = HexFormat.of();
    String path = bucketPath + escape(key, true);
    String request = hex.formatHex(sha256.digest(("GET\n" + path + requestEnd).getBytes(UTF_8)));
    String signature = hex.formatHex(mac.doFinal((signedStart + request).getBytes(UTF_8)));
    return origin + path + "?" + query + "&X-Amz-Signature=" + signature;
  }

  Instant expiry() {
    return expiry;
  }

  private static String escape(String text, boolean keepSlashes) {
    String escaped =
        URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("*", "%2A").replace("%7E", "~");
    return keepSlashes ? escaped.replace("%2F", "/") : escaped;
  }
}
