package dev.flinkdelta.core.internal.dv;

import dev.flinkdelta.core.DeltaException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The JSON-safe Base85 alphabet in which the log holds vector ids and inline vectors. */
final class Z85 {
  private static final String DIGITS =
      "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

  private Z85() {}

  /** Encodes bytes, padded with zeros to a multiple of four. */
  static String encode(byte[] bytes) {
    ByteBuffer words = ByteBuffer.wrap(Arrays.copyOf(bytes, (bytes.length + 3) / 4 * 4));
    char[] text = new char[words.remaining() / 4 * 5];
    for (int start = 0; start < text.length; start += 5) {
      long word = Integer.toUnsignedLong(words.getInt());
      for (int i = 4; i >= 0; i--) {
        text[start + i] = DIGITS.charAt((int) (word % 85));
        word /= 85;
      }
    }
    return new String(text);
  }

  static byte[] decode(String text) {
    if (text.length() % 5 != 0 || text.chars().anyMatch(c -> DIGITS.indexOf(c) < 0)) {
      throw new DeltaException("A deletion vector's descriptor is damaged: it is not Z85 text.");
    }
    ByteBuffer words = ByteBuffer.allocate(text.length() / 5 * 4);
    for (int start = 0; start < text.length(); start += 5) {
      int word = 0;
      for (int i = 0; i < 5; i++) {
        word = word * 85 + DIGITS.indexOf(text.charAt(start + i));
      }
      words.putInt(word);
    }
    return words.array();
  }
}
