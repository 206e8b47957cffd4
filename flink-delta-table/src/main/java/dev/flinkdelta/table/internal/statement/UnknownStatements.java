package dev.flinkdelta.table.internal.statement;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.text.Spelling;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.api.SqlParserException;

/** Explains a statement whose first words nobody understood. */
final class UnknownStatements {
  private static final List<String> VERBS =
      List.of(
          ("ALTER ANALYZE CALL COMMENT COMPILE CONVERT CREATE DELETE DESC DESCRIBE DROP EXECUTE"
                  + " FSCK GENERATE"
                  + " COPY EXPLAIN INSERT MERGE OPTIMIZE REORG REPLACE RESET RESTORE SELECT SET SHOW TRUNCATE"
                  + " UPDATE USE VACUUM VALUES WITH")
              .split(" ", -1));

  /** Statements of Delta on Spark or Databricks, and what does their work here. */
  private static final Map<String, String> ELSEWHERE =
      Map.of(
          "MSCK", "A Delta table's partitions are in its log, and need no repair.",
          "REPAIR TABLE", "A Delta table's partitions are in its log, and need no repair.",
          "REFRESH", "Each statement reads the latest version by itself.",
          "CACHE", "Flink keeps no tables in memory. Leave it out.",
          "UNDROP", "Create the table again with its LOCATION, if its files are still there.");

  private UnknownStatements() {}

  /** Returns a better failure than the parser's, or the parser's. */
  static RuntimeException explain(String statement, SqlParserException failure) {
    Tokens sql = Tokens.of(statement);
    for (Map.Entry<String, String> known : ELSEWHERE.entrySet()) {
      if (sql.sees(known.getKey())) {
        return new DeltaException(
            known.getKey()
                + " is a statement of Delta on Spark or Databricks that is not supported here. "
                + known.getValue());
      }
    }
    String verb = sql.peek().value().toUpperCase(Locale.ROOT);
    if (sql.peek().kind() != Token.Kind.WORD || VERBS.contains(verb)) {
      return failure;
    }
    String nearest = Spelling.nearest(verb, VERBS);
    return Spelling.isClose(verb, nearest)
        ? new SqlParserException(
            "No statement starts with " + verb + ". Did you mean " + nearest + "?")
        : failure;
  }
}
