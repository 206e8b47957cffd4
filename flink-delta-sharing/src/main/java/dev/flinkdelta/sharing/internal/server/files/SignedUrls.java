package dev.flinkdelta.sharing.internal.server.files;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.sharing.internal.server.access.Authenticator;
import dev.flinkdelta.sharing.internal.server.access.Recipient;
import dev.flinkdelta.sharing.internal.server.access.Signer;
import dev.flinkdelta.sharing.internal.server.config.TableConfig;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import javax.crypto.Mac;

/**
 * URLs of this server: {@code ENDPOINT/files/GRANT/NAME?sp=r&signature=...}.
 *
 * <p>The grant says who may read which table until when. Both parts are in base64, which no client
 * re-encodes. Delta Kernel for Rust fetches a URL as it is only if it looks presigned, and {@code
 * sp} is one of the marks it knows.
 */
final class SignedUrls implements UrlMaker {
  static final String ROUTE = "files";

  private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();
  private static final byte[] QUERY = "?sp=r&signature=".getBytes(US_ASCII);
  private static final int SIGNATURE_BYTES = 18;

  private final Mac mac;
  private final byte[] prefix;
  private final Instant expiry;

  SignedUrls(
      Signer signer, String endpoint, Recipient recipient, TableConfig.Name table, Instant expiry) {
    String grant =
        String.join(
            "/",
            String.valueOf(expiry.toEpochMilli()),
            recipient.name(),
            table.share(),
            table.schema(),
            table.table());
    String encoded = BASE64.encodeToString(grant.getBytes(UTF_8));
    this.mac = signer.mac(recipient, ROUTE, encoded);
    this.prefix =
        URI.create(endpoint + "/" + ROUTE + "/" + encoded + "/").toASCIIString().getBytes(US_ASCII);
    this.expiry = expiry;
  }

  @Override
  public byte[] url(byte[] name) {
    byte[] encoded = BASE64.encode(name);
    byte[] signature = sign(mac, encoded);
    return ByteBuffer.allocate(prefix.length + encoded.length + QUERY.length + signature.length)
        .put(prefix)
        .put(encoded)
        .put(QUERY)
        .put(signature)
        .array();
  }

  @Override
  public Instant expiry() {
    return expiry;
  }

  private static byte[] sign(Mac mac, byte[] encodedName) {
    return BASE64.encode(Arrays.copyOf(mac.doFinal(encodedName), SIGNATURE_BYTES));
  }

  /** What a genuine URL allows. */
  record Grant(Recipient recipient, Instant expiry, TableConfig.Name table, String file) {}

  /** Returns nothing unless this server made the URL, for a token that still works. */
  static Optional<Grant> verify(
      Signer signer, Authenticator authenticator, String grant, String name, String signature) {
    List<String> parts = List.of(decode(grant).split("/", -1));
    if (parts.size() != 5) {
      return Optional.empty();
    }
    return authenticator
        .active(parts.get(1))
        .filter(
            recipient ->
                MessageDigest.isEqual(
                    sign(signer.mac(recipient, ROUTE, grant), name.getBytes(UTF_8)),
                    signature.getBytes(UTF_8)))
        .map(
            recipient ->
                new Grant(
                    recipient,
                    Instant.ofEpochMilli(Long.parseLong(parts.get(0))),
                    new TableConfig.Name(parts.get(2), parts.get(3), parts.get(4), null),
                    decode(name)));
  }

  private static String decode(String base64) {
    try {
      return new String(Base64.getUrlDecoder().decode(base64), UTF_8);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }
}
