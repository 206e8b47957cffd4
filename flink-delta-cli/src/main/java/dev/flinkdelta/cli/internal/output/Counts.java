package dev.flinkdelta.cli.internal.output;

import java.util.Locale;

/** Numbers of things, as a sentence spells them. */
public final class Counts {
  private Counts() {}

  public static String of(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }
}
