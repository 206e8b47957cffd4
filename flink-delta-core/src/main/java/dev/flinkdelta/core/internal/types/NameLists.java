package dev.flinkdelta.core.internal.types;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Compares lists of column names as Delta does, which ignores their case. */
public final class NameLists {
  private NameLists() {}

  public static List<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  /** Tells whether two lists name the same columns, in any order. */
  public static boolean sameSet(List<String> some, List<String> others) {
    return Set.copyOf(lowerCase(some)).equals(Set.copyOf(lowerCase(others)));
  }
}
