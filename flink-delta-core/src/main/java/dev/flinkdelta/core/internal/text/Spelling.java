package dev.flinkdelta.core.internal.text;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds what a mistyped name was meant to be. */
public final class Spelling {
  private Spelling() {}

  /** Returns the candidate that takes the fewest edits, ignoring case and punctuation. */
  public static String nearest(String typed, Collection<String> candidates) {
    String wanted = fold(typed.substring(0, Math.min(typed.length(), 200)));
    return Collections.min(
        candidates, Comparator.comparingInt(candidate -> cost(wanted, candidate)));
  }

  /** Returns the question "Did you mean ...?", if a candidate is near enough to be of help. */
  public static Optional<String> suggest(String typed, Collection<String> candidates) {
    String nearest = nearest(typed, candidates);
    // A prefix that both have, such as "delta.", does not make two names alike.
    int prefix = nearest.indexOf('.') + 1;
    int allowed = Math.max(1, (nearest.length() - prefix + 1) / 4);
    return typed.length() <= 200 && cost(fold(typed), nearest) <= allowed
        ? Optional.of("Did you mean '" + nearest + "'?")
        : Optional.empty();
  }

  /** Tells whether a name is so like another that it was most likely meant to be that one. */
  public static boolean isClose(String typed, String candidate) {
    return typed.length() <= 200 && cost(fold(typed), candidate) <= candidate.length() / 5;
  }

  // People also leave out a prefix such as "sink.".
  private static int cost(String wanted, String candidate) {
    String unprefixed = candidate.substring(candidate.indexOf('.') + 1);
    return Math.min(distance(wanted, fold(candidate)), distance(wanted, fold(unprefixed)) + 1);
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[._-]", "");
  }

  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
