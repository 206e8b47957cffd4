package dev.flinkdelta.sharing.internal.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** SHA-256 hashes and HMAC-SHA256 signatures. */
public final class Hashes {
  private Hashes() {}

  public static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public static byte[] sha256(String text) {
    return sha256().digest(text.getBytes(UTF_8));
  }

  public static String hex(String text) {
    return HexFormat.of().formatHex(sha256(text));
  }

  public static Mac hmac(byte[] key) {
    try {
      Mac mac = Mac.getInstance("HmacSHA256");
      mac.init(new SecretKeySpec(key, "HmacSHA256"));
      return mac;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Derives a new key from a key and a sequence of words. */
  public static byte[] derive(byte[] key, String... words) {
    byte[] derived = key;
    for (String word : words) {
      derived = hmac(derived).doFinal(word.getBytes(UTF_8));
    }
    return derived;
  }

  /** Compares in constant time, so that an attacker cannot learn where the texts differ. */
  public static boolean same(String left, String right) {
    return MessageDigest.isEqual(left.getBytes(UTF_8), right.getBytes(UTF_8));
  }
}
