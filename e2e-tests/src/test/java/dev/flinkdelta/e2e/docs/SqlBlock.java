package dev.flinkdelta.e2e.docs;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SQL in a page of the manual: a fenced {@code sql} block, or a hidden {@code <!-- setup: SQL -->}.
 *
 * <p>A comment on the line before a block says what its last statement does: {@code <!-- rows: 3
 * -->}, {@code <!-- fails: words of the error -->}, or {@code <!-- streams -->} if it never ends.
 * With {@code <!-- runs -->} its job goes on beside the rest of the page, and {@code <!-- awaits: 3
 * -->} repeats a query until it has that many rows.
 *
 * @param expectation {@code rows}, {@code fails}, {@code streams}, {@code runs}, {@code awaits} or
 *     empty
 */
record SqlBlock(int line, String sql, String expectation, String argument) {
  private static final Pattern BLOCK =
      Pattern.compile(
          "<!--\\s*setup:(?<setup>.*?)-->"
              + "|(?:<!--\\s*(?<expect>rows|fails|streams|runs|awaits):?(?<argument>[^\\n]*?)-->\\s*)?"
              + "```sql\\s*\\n(?<sql>.*?)```",
          Pattern.DOTALL);

  static List<SqlBlock> in(String page) {
    List<SqlBlock> blocks = new ArrayList<>();
    Matcher found = BLOCK.matcher(page);
    while (found.find()) {
      int line = (int) page.substring(0, found.start()).chars().filter(c -> c == '\n').count() + 1;
      boolean plain = found.group("expect") == null;
      blocks.add(
          new SqlBlock(
              line,
              found.group(found.group("setup") != null ? "setup" : "sql"),
              plain ? "" : found.group("expect"),
              plain ? "" : found.group("argument").strip()));
    }
    return blocks;
  }
}
