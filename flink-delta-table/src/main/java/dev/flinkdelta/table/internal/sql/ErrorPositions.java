package dev.flinkdelta.table.internal.sql;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.flink.FlinkTexts;
import java.util.List;
import java.util.OptionalInt;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.SqlParserException;
import org.apache.flink.table.api.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Moves the positions in Flink's errors from the text that Flink planned to the text that the user
 * typed. It looks for the same token with the most neighbours in common, so it needs to know
 * nothing of how the text was rewritten.
 */
public final class ErrorPositions {
  private static final int NEIGHBOURS = 50;

  private ErrorPositions() {}

  /** Returns the offset that an error in this very text names. */
  public static OptionalInt offsetIn(String sql, RuntimeException failure) {
    Matcher position = FlinkTexts.POSITION.matcher(String.valueOf(failure.getMessage()));
    return position.find() ? OptionalInt.of(offset(sql, position, 2)) : OptionalInt.empty();
  }

  /** Returns the failure with positions in the typed text. One that is not there is left out. */
  public static RuntimeException relocate(RuntimeException failure, String typed) {
    String planned = plannedText(failure);
    return planned == null ? failure : (RuntimeException) relocate(failure, planned, typed);
  }

  private static Throwable relocate(Throwable failure, String planned, String typed) {
    Matcher position = FlinkTexts.POSITION.matcher(String.valueOf(failure.getMessage()));
    if (!position.find()) {
      return failure;
    }
    String message =
        position
            .replaceAll(found -> Matcher.quoteReplacement(moved(found, planned, typed)))
            .strip();
    Throwable cause =
        failure.getCause() == null ? null : relocate(failure.getCause(), planned, typed);
    if (failure instanceof DeltaException) {
      return new DeltaException(message, cause);
    }
    return failure instanceof SqlParserException
        ? new SqlParserException(message, cause)
        : new ValidationException(message, cause);
  }

  private static @Nullable String plannedText(Throwable failure) {
    for (Throwable at = failure; at != null; at = at.getCause()) {
      for (Throwable note : at.getSuppressed()) {
        if (note instanceof FlinkSql.PlannedText planned) {
          return planned.sql;
        }
      }
    }
    return null;
  }

  private static String moved(MatchResult position, String planned, String typed) {
    List<Token> from = Lexer.tokenize(planned);
    List<Token> to = Lexer.tokenize(typed);
    Token first = counterpart(from, offset(planned, position, 2), to);
    Token last =
        position.group(4) == null ? null : counterpart(from, offset(planned, position, 4), to);
    if (first == null) {
      return "";
    } else if (last == null || last.end() < first.end()) {
      return position.group(1).replace("From", "At")
          + " "
          + place(typed, first.start())
          + position.group(6);
    }
    return "%s %s to %s%s"
        .formatted(
            position.group(1),
            place(typed, first.start()),
            place(typed, last.end() - 1),
            position.group(6));
  }

  private static @Nullable Token counterpart(List<Token> from, int offset, List<Token> to) {
    int index = (int) from.stream().filter(token -> token.end() <= offset).count();
    if (index == from.size()) {
      return to.isEmpty() ? null : to.get(to.size() - 1);
    }
    Token best = null;
    // A symbol or a keyword alone could be anywhere, but a name is what the error is about.
    int most = from.get(index).kind() == Token.Kind.SYMBOL ? 2 : 0;
    for (int i = 0; i < to.size(); i++) {
      int common = common(from, index, to, i, 1) + common(from, index, to, i, -1);
      if (common > most) {
        most = common;
        best = to.get(i);
      }
    }
    return best;
  }

  /** Counts the tokens that are the same from two places on, in one direction. */
  private static int common(List<Token> a, int inA, List<Token> b, int inB, int step) {
    int count = 0;
    for (int i = inA, j = inB;
        count < NEIGHBOURS && Math.min(i, j) >= 0 && i < a.size() && j < b.size();
        i += step, j += step) {
      if (!a.get(i).value().equalsIgnoreCase(b.get(j).value())) {
        break;
      }
      count++;
    }
    return count;
  }

  private static int offset(String sql, MatchResult position, int lineGroup) {
    Matcher lineBreak = Pattern.compile("\r\n?|\n").matcher(sql);
    int start = 0;
    for (int line = Integer.parseInt(position.group(lineGroup));
        line > 1 && lineBreak.find();
        line--) {
      start = lineBreak.end();
    }
    return start + Integer.parseInt(position.group(lineGroup + 1)) - 1;
  }

  private static String place(String sql, int offset) {
    List<String> lines = sql.substring(0, offset + 1).lines().toList();
    return "line " + lines.size() + ", column " + lines.get(lines.size() - 1).length();
  }
}
