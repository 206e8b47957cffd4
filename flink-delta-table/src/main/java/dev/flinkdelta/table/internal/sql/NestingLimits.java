package dev.flinkdelta.table.internal.sql;

import dev.flinkdelta.core.DeltaException;

/**
 * Refuses text that would exhaust the stack of Flink's parser or planner, which takes them long.
 */
public final class NestingLimits {
  static final int MAX_DEPTH = 500;
  static final int MAX_CONNECTIVES = 5_000;

  private NestingLimits() {}

  public static void check(String sql) {
    int depth = 0;
    int connectives = 0;
    for (Token token : Lexer.tokenize(sql)) {
      depth = Math.max(0, depth + token.nesting());
      connectives += token.is("OR") || token.is("AND") ? 1 : 0;
      if (depth > MAX_DEPTH) {
        throw new DeltaException(
            "The statement nests brackets more than " + MAX_DEPTH + " deep. Flatten it.");
      } else if (connectives > MAX_CONNECTIVES) {
        throw new DeltaException(
            "The statement has more than "
                + MAX_CONNECTIVES
                + " ANDs and ORs. Use an IN list, which may be of any length, or a MERGE.");
      }
    }
  }
}
