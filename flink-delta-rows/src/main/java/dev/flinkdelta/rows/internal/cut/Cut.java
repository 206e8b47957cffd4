package dev.flinkdelta.rows.internal.cut;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * The versions of a database's tables at one checkpoint.
 *
 * @param id counts a database's cuts from 1
 * @param members by their tables' names, in any case
 */
public record Cut(long id, Map<String, Member> members) {
  /** One table of a cut. Its id tells it from a later table of the same name. */
  public record Member(String name, long version, String tableId, String path) {}

  public Cut {
    Map<String, Member> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    byName.putAll(members);
    members = Collections.unmodifiableMap(byName);
  }
}
