package dev.flinkdelta.table.internal.source;

import dev.flinkdelta.table.internal.flink.FlinkTexts;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import dev.flinkdelta.table.internal.sql.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Has Flink's planner choose the partitions, for a condition that the source cannot evaluate, such
 * as one with CASE or a user's function.
 *
 * <p>The planner then takes over all conditions on partitions, and judges only the partitions that
 * exist. The source can also judge one that another writer is adding, which avoids conflicts. So
 * the planner is asked only where a statement's text shows the need.
 */
public final class PlannerPruning {
  private static final Logger LOG = LoggerFactory.getLogger(PlannerPruning.class);

  /** Flink makes a query's sources on the statement's thread, and shows them none of its text. */
  private static final ThreadLocal<List<String>> NAMES = ThreadLocal.withInitial(List::of);

  private static final Set<String> OPENERS = words("WHERE ON HAVING AND OR");
  private static final Set<String> CLOSERS = words("SELECT GROUP ORDER JOIN SET");
  private static final Set<String> OPAQUE = words("CASE SIMILAR * /");

  /** Words before a bracket that are keywords, or functions that the source evaluates. */
  private static final Set<String> PLAIN =
      words(
          """
          WHERE ON HAVING AND OR NOT IN EXISTS BETWEEN FROM INSERT VALUES CAST EXTRACT NOW
          CURRENT_DATE CURRENT_TIMESTAMP YEAR QUARTER MONTH DAY DAYOFMONTH DAYOFYEAR HOUR DATE
          TO_DATE DATE_FORMAT DATE_ADD DATE_SUB DATEDIFF SUBSTRING SUBSTR LEFT RIGHT CONCAT
          REPLACE UPPER LOWER COALESCE TIMESTAMPADD TIMESTAMP DECIMAL LTRIM RTRIM TRIM""");

  private PlannerPruning() {}

  /** Runs a statement, or its part, whose conditions are in the text. */
  public static <T> T during(String sql, Supplier<T> statement) {
    List<String> names = namesInOpaqueConditions(sql);
    // These leave a table or a plan behind before they are planned, and so cannot be tried twice.
    if (names.isEmpty() || Tokens.of(sql).sees("CREATE", "REPLACE", "COMPILE")) {
      return statement.get();
    }
    List<String> outer = NAMES.get();
    names.addAll(outer);
    try {
      NAMES.set(names);
      return statement.get();
    } catch (RuntimeException e) {
      if (!FlinkTexts.isFromPartitionPruning(e)) {
        throw e;
      }
      // The condition may fail only on partitions that the rest of the filter never lets it see.
      LOG.info("The planner could not choose partitions, so the job will filter their rows.", e);
      NAMES.remove();
      return statement.get();
    } finally {
      NAMES.set(outer);
    }
  }

  static boolean isWanted(List<String> partitionColumns) {
    return NAMES.get().stream().anyMatch(partitionColumns::contains);
  }

  /** Cuts the conditions at each AND and OR. A name too many costs only time. */
  private static List<String> namesInOpaqueConditions(String sql) {
    List<String> found = new ArrayList<>();
    List<String> term = new ArrayList<>();
    boolean inCondition = false;
    boolean opaque = false;
    String before = "";
    for (Token token : Lexer.tokenize(sql)) {
      String word = token.is(token.value()) ? token.value().toUpperCase(Locale.ROOT) : "";
      if (OPENERS.contains(word) || CLOSERS.contains(word)) {
        inCondition = OPENERS.contains(word);
        term.clear();
        opaque = false;
      } else if (inCondition) {
        opaque |= OPAQUE.contains(word) || (word.equals("(") && isOpaqueCall(before));
        if (token.isName()) {
          term.add(token.value());
        }
        if (opaque) {
          found.addAll(term);
          term.clear();
        }
      }
      before = token.isName() ? token.value().toUpperCase(Locale.ROOT) : "";
    }
    return found;
  }

  /** The dialect's own functions have names with a random end, and the source knows them. */
  private static boolean isOpaqueCall(String name) {
    return !name.isEmpty() && !PLAIN.contains(name) && !name.matches("(INLIST|DATEDIFF)\\w{32}");
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+"));
  }
}
