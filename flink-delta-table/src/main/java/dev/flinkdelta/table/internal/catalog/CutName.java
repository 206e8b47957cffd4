package dev.flinkdelta.table.internal.catalog;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A database's name at a cut: {@code shop@cut} or {@code shop@cut17}.
 *
 * @param id null for the newest cut
 */
record CutName(String database, @Nullable Long id) {
  private static final Pattern SUFFIXED = Pattern.compile("(?is)(.+)@cut([0-9]{1,18})?");

  static Optional<CutName> parse(String name) {
    Matcher match = SUFFIXED.matcher(name);
    return match.matches()
        ? Optional.of(
            new CutName(
                match.group(1), match.group(2) == null ? null : Long.valueOf(match.group(2))))
        : Optional.empty();
  }

  /** Returns the name of the database itself. */
  static String without(String name) {
    return parse(name).map(CutName::database).orElse(name);
  }
}
