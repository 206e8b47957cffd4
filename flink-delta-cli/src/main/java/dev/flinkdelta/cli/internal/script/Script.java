package dev.flinkdelta.cli.internal.script;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.sql.Lexer;
import dev.flinkdelta.table.internal.sql.Token;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Cuts text into statements at the semicolons outside quotes, comments and statement sets. */
public final class Script {
  private final String text;
  private final String source;
  private final List<Token> tokens;
  private final List<ScriptStatement> statements = new ArrayList<>();
  private @Nullable String unclosed;
  private int line = 1;
  private int lineCountedTo;

  /** Cuts the text, which errors will call by the name of its source, or by none if it is empty. */
  public Script(String text, String source) {
    this.text = text;
    this.source = source;
    tokens = Lexer.tokenize(text);
    int from = 0;
    while (from < tokens.size()) {
      int end = endOfStatement(from);
      if (end > from) {
        add(from, end);
      }
      from = end + 1;
    }
  }

  /** Returns the statements. The last needs no semicolon, but all that is opened must be closed. */
  public List<ScriptStatement> statements() {
    if (unclosed != null) {
      throw new DeltaException(unclosed);
    }
    return statements;
  }

  /** Whether a prompt should run this now, and not ask for another line. */
  public boolean isComplete() {
    return unclosed == null && (tokens.isEmpty() || is(tokens.size() - 1, ";"));
  }

  private int endOfStatement(int from) {
    boolean inSet = false;
    for (int i = from; i < tokens.size(); i++) {
      if (is(i, "STATEMENT") && is(i + 1, "SET") && (is(i - 1, "BEGIN") || is(i + 2, "BEGIN"))) {
        inSet = true;
      } else if (is(i, "END") && (is(i - 1, ";") || is(i - 1, "BEGIN"))) {
        inSet = false;
      } else if (is(i, ";") && !inSet) {
        return i;
      } else if (tokens.get(i).kind() == Token.Kind.UNCLOSED) {
        unclosed = place(i) + ": a quote or comment starts here and is never closed.";
        return tokens.size();
      }
    }
    if (inSet) {
      unclosed = place(from) + ": the statement set that starts here has no END.";
    }
    return tokens.size();
  }

  private void add(int from, int end) {
    if (unclosed != null) {
      return;
    }
    int last = tokens.get(end - 1).end();
    // The form of Flink's SQL client, which the planner does not know.
    boolean clientSet = is(from, "BEGIN") && is(from + 1, "STATEMENT") && is(from + 3, ";");
    String sql =
        clientSet
            ? "EXECUTE STATEMENT SET BEGIN" + text.substring(tokens.get(from + 3).end(), last)
            : text.substring(tokens.get(from).start(), last);
    statements.add(new ScriptStatement(sql, place(from)));
  }

  /** Names the line of a token. Tokens must be asked for in their order. */
  private String place(int token) {
    for (; lineCountedTo < tokens.get(token).start(); lineCountedTo++) {
      char c = text.charAt(lineCountedTo);
      if (c == '\n' || (c == '\r' && text.charAt(lineCountedTo + 1) != '\n')) {
        line++;
      }
    }
    return (source.isEmpty() ? "line " : source + ":") + line;
  }

  private boolean is(int index, String word) {
    return index >= 0 && index < tokens.size() && tokens.get(index).is(word);
  }
}
