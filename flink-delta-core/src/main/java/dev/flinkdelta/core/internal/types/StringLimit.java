package dev.flinkdelta.core.internal.types;

import java.io.Serializable;

/**
 * The length of Spark's CHAR or VARCHAR, in code points.
 *
 * @param padded whether it is a CHAR, which is read with spaces up to its length
 */
public record StringLimit(int length, boolean padded) implements Serializable {

  /** Returns the text without the trailing spaces that are padding, or beyond the length. */
  public String trim(String text) {
    int spare = padded ? text.length() : text.codePointCount(0, text.length()) - length;
    int end = text.length();
    while (spare-- > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  /** Returns the text with exactly as many trailing spaces as bring it to the length. */
  public String pad(String text) {
    String bare = trim(text);
    return bare + " ".repeat(Math.max(0, length - bare.codePointCount(0, bare.length())));
  }

  @Override
  public String toString() {
    return (padded ? "char(" : "varchar(") + length + ")";
  }
}
