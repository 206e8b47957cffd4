package dev.flinkdelta.core.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The address of a file or folder on any store.
 *
 * @param path absolute, not escaped, and without a trailing slash, so empty for the root
 */
public record Location(String scheme, String authority, String path) implements Serializable {
  private static final Pattern QUALIFIED =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]+):(?://([^/]*))?(/.*)?", Pattern.DOTALL);
  private static final String UNESCAPED = "-_.!~*'()/@&=+$,;";

  /** Parses what a user typed. As in Hadoop and Spark, a percent sign is just a character. */
  public static Location parse(String text) {
    if (text.isBlank()) {
      throw new DeltaException("The table's path is empty. Give a folder or a URI.");
    }
    Matcher uri = QUALIFIED.matcher(text);
    if (!uri.matches()) {
      return of(Path.of(text));
    }
    String scheme = uri.group(1).toLowerCase(Locale.ROOT);
    String authority = Objects.requireNonNullElse(uri.group(2), "");
    if (text.matches("(?s)[^/]*//[^/@]*:(?!\\d+(?:/|$)).*@.*")) {
      throw new DeltaException(
          "A " + scheme + " path must not hold a password. Pass credentials as fs.* options.");
    }
    if (scheme.equals("file") && !authority.isEmpty() && !authority.equals("localhost")) {
      throw new DeltaException(
          "The path "
              + text
              + " names the host '"
              + authority
              + "'. A local path has three slashes: file:///path.");
    }
    return new Location(
        scheme,
        scheme.equals("file") ? "" : authority,
        normalize(Objects.requireNonNullElse(uri.group(3), "")));
  }

  public static Location of(Path local) {
    return new Location("file", "", normalize(local.toAbsolutePath().toString()));
  }

  public boolean isLocal() {
    return scheme.equals("file");
  }

  /** Returns a file or folder below this one; the relative path is not escaped. */
  public Location child(String relative) {
    return new Location(scheme, authority, path + "/" + relative);
  }

  public Location parent() {
    return new Location(scheme, authority, path.substring(0, Math.max(0, path.lastIndexOf('/'))));
  }

  public String name() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  /** Resolves a path from the log, which is URI-escaped and may be absolute, against this root. */
  public Location resolve(String logPath) {
    if (logPath.startsWith("/")) {
      return new Location(scheme, authority, normalize(unescape(logPath)));
    }
    if (logPath.contains(":/") && QUALIFIED.matcher(logPath).matches()) {
      return parse(unescape(logPath));
    }
    return new Location(scheme, authority, normalize(path + "/" + unescape(logPath)));
  }

  /** Returns the unescaped path of a file below this folder, or empty if it lies elsewhere. */
  public Optional<String> relativize(Location file) {
    return scheme.equals(file.scheme)
            && authority.equals(file.authority)
            && file.path.startsWith(path + "/")
        ? Optional.of(file.path.substring(path.length() + 1))
        : Optional.empty();
  }

  /** Returns this location as an absolute, escaped URI. */
  public String toUri() {
    return scheme + "://" + authority + escape(path.isEmpty() ? "/" : path);
  }

  /**
   * Returns this location as an absolute path for the log, in Hadoop's spelling. Spark's DELETE
   * compares such paths as text, and fails on {@code file:///} or an escaped accent.
   */
  public String toLogPath() {
    try {
      return new URI(scheme, authority.isEmpty() ? null : authority, path, null, null).toString();
    } catch (URISyntaxException e) {
      throw new DeltaException("A Delta log cannot name " + this + ": " + e.getReason() + ".", e);
    }
  }

  /** Escapes a relative path for the log. */
  public static String escape(String path) {
    StringBuilder out = new StringBuilder(path.length());
    for (byte b : path.getBytes(UTF_8)) {
      if (b > 0 && (Character.isLetterOrDigit(b) || UNESCAPED.indexOf(b) >= 0)) {
        out.append((char) b);
      } else {
        out.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return out.toString();
  }

  /** Decodes percent escapes. A percent sign that starts none stays, and so does a plus. */
  public static String unescape(String text) {
    if (text.indexOf('%') < 0) {
      return text;
    }
    byte[] bytes = text.getBytes(UTF_8);
    int length = 0;
    for (int i = 0; i < bytes.length; i++) {
      if (bytes[i] == '%'
          && i + 2 < bytes.length
          && HexFormat.isHexDigit(bytes[i + 1])
          && HexFormat.isHexDigit(bytes[i + 2])) {
        bytes[length++] =
            (byte)
                (HexFormat.fromHexDigit(bytes[i + 1]) * 16 + HexFormat.fromHexDigit(bytes[i + 2]));
        i += 2;
      } else {
        bytes[length++] = bytes[i];
      }
    }
    return new String(bytes, 0, length, UTF_8);
  }

  private static String normalize(String path) {
    if (!path.contains("/.") && !path.contains("//") && !path.endsWith("/")) {
      return path;
    }
    Deque<String> kept = new ArrayDeque<>();
    for (String part : path.split("/", -1)) {
      if (part.equals("..")) {
        kept.pollLast();
      } else if (!part.isEmpty() && !part.equals(".")) {
        kept.add(part);
      }
    }
    return kept.isEmpty() ? "" : "/" + String.join("/", kept);
  }

  /** Returns text that {@link #parse} reads back. */
  @Override
  public String toString() {
    return isLocal() ? (path.isEmpty() ? "/" : path) : scheme + "://" + authority + path;
  }
}
