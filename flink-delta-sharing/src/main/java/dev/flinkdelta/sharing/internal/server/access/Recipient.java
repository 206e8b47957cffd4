package dev.flinkdelta.sharing.internal.server.access;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Someone who holds a token.
 *
 * @param tokenHash the token's SHA-256, which suffices because tokens are 256 random bits
 */
public record Recipient(
    String name,
    String tokenHash,
    List<String> shares,
    @Nullable Instant expires,
    @Nullable Instant revoked) {

  public boolean sees(String share) {
    return shares.stream().anyMatch(share::equalsIgnoreCase);
  }

  /** Returns "active", "expired" or "revoked". */
  public String state(Instant now) {
    if (revoked != null) {
      return "revoked";
    }
    return expires != null && !now.isBefore(expires) ? "expired" : "active";
  }

  public boolean isActive(Instant now) {
    return state(now).equals("active");
  }

  /** Returns the given time, or the token's expiry if that is sooner. */
  public Instant cap(Instant time) {
    return expires != null && expires.isBefore(time) ? expires : time;
  }
}
