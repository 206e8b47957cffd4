package dev.flinkdelta.cli.internal.prompt;

import dev.flinkdelta.cli.internal.script.Script;
import dev.flinkdelta.cli.internal.session.SqlSession;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jline.reader.Candidate;
import org.jline.reader.EOFError;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;

/** JLine, set up for SQL: statements of many lines, history, and completion. */
final class LineEditor {
  private static final List<String> COMMANDS = List.of("exit", "quit", "help", "clear");
  private static final Pattern SECRET =
      Pattern.compile("(?i)\\bfs\\.|password|secret|token|credential|jaas");
  private static final List<String> KEYWORDS =
      Pattern.compile("\\s+")
          .splitAsStream(
              """
              ALTER BIGINT BOOLEAN CALL CATALOG COLUMNS COUNT CREATE DATABASE DECIMAL DELETE DESCRIBE
              DETAIL DISTINCT DOUBLE DROP EXPLAIN FROM GROUP HAVING HISTORY INSERT INTO JOIN LIMIT
              MATCHED MERGE OPTIMIZE ORDER OVERWRITE PARTITIONED PRIMARY REPLACE RESET RESTORE RETAIN
              SELECT SHOW STRING TABLE TABLES TEMPORARY TIMESTAMP TRUNCATE UPDATE USING VACUUM VALUES
              VERSION WHERE ZORDER CLONE DEEP SHALLOW FSCK REPAIR GENERATE""")
          .toList();

  private LineEditor() {}

  static LineReader create(Terminal terminal, SqlSession session) {
    return LineReaderBuilder.builder()
        .terminal(terminal)
        .parser(new SqlParser())
        .history(new HistoryWithoutSecrets())
        .completer((reader, line, candidates) -> complete(session, candidates))
        .variable(
            LineReader.HISTORY_FILE,
            Path.of(System.getProperty("user.home"), ".flink-delta-history"))
        .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ")
        .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
        .option(LineReader.Option.CASE_INSENSITIVE, true)
        .build();
  }

  /** Returns the word if the input is a command to the prompt itself, and else an empty string. */
  static String promptCommand(String input) {
    String word =
        input
            .replaceAll("\\p{Zs}", " ")
            .strip()
            .replaceFirst("\\s*;$", "")
            .toLowerCase(Locale.ROOT);
    return COMMANDS.contains(word) ? word : "";
  }

  private static void complete(SqlSession session, List<Candidate> candidates) {
    KEYWORDS.forEach(word -> candidates.add(new Candidate(word)));
    Arrays.stream(session.env().listTables()).forEach(name -> candidates.add(new Candidate(name)));
  }

  private static final class SqlParser extends DefaultParser {
    SqlParser() {
      setEscapeChars((char[]) null);
      setQuoteChars(new char[0]);
    }

    @Override
    public ParsedLine parse(String line, int cursor, ParseContext context) {
      if (context == ParseContext.ACCEPT_LINE
          && promptCommand(line).isEmpty()
          && !new Script(line, "").isComplete()) {
        throw new EOFError(-1, -1, "The statement goes on");
      }
      return super.parse(line, cursor, context);
    }
  }

  private static final class HistoryWithoutSecrets extends DefaultHistory {
    @Override
    public void add(Instant time, String line) {
      if (!SECRET.matcher(line).find()) {
        super.add(time, line);
      }
    }
  }
}
