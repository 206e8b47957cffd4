package dev.flinkdelta.table.internal.catalog;

import dev.flinkdelta.table.internal.system.SystemTables;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table's name with its suffixes: {@code t}, {@code t@v3}, {@code t$files} or {@code t@v3$files}.
 *
 * @param facet the name after the dollar sign in lower case: a system table, {@link #CHANGES} or
 *     {@link #FILLED}
 */
public record SuffixedName(String base, @Nullable Long version, @Nullable String facet) {
  public static final String CHANGES = "changes";

  /** The table itself, with each column that fills itself shown as nullable. */
  public static final String FILLED = "filled";

  private static final Pattern VERSIONED = Pattern.compile("(?s)(.+)@[vV]([0-9]{1,18})");

  public static SuffixedName parse(String name) {
    int dollar = name.lastIndexOf('$');
    String suffix = name.substring(dollar + 1).toLowerCase(Locale.ROOT);
    boolean hasFacet =
        dollar > 0
            && (suffix.equals(CHANGES)
                || suffix.equals(FILLED)
                || SystemTables.find(suffix).isPresent());
    String base = hasFacet ? name.substring(0, dollar) : name;
    String facet = hasFacet ? suffix : null;
    Matcher versioned = VERSIONED.matcher(base);
    return versioned.matches()
        ? new SuffixedName(versioned.group(1), Long.valueOf(versioned.group(2)), facet)
        : new SuffixedName(base, null, facet);
  }

  boolean isPlain() {
    return version == null && facet == null;
  }
}
