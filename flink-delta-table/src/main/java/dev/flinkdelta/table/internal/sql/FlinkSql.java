package dev.flinkdelta.table.internal.sql;

import java.util.function.Function;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.ValidationException;

/**
 * Hands SQL that we wrote or respelled to Flink. A failure remembers that text, so that {@link
 * ErrorPositions} can find the place in what the user typed.
 */
public final class FlinkSql {
  private FlinkSql() {}

  public static TableResult execute(TableEnvironment env, String sql) {
    return planning(sql, env::executeSql);
  }

  public static Table query(TableEnvironment env, String sql) {
    return planning(sql, env::sqlQuery);
  }

  private static <T> T planning(String sql, Function<String, T> planner) {
    try {
      return planner.apply(sql);
    } catch (SqlParserException | ValidationException e) {
      e.addSuppressed(new PlannedText(sql));
      throw e;
    }
  }

  /** Carries the text, and keeps it out of messages, as it may hold a secret. */
  static final class PlannedText extends Exception {
    private static final long serialVersionUID = 1L;

    final transient String sql;

    PlannedText(String sql) {
      super("Positions refer to the statement as Flink was given it.", null, false, false);
      this.sql = sql;
    }
  }
}
