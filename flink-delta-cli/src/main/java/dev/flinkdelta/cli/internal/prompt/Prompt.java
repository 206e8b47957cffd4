package dev.flinkdelta.cli.internal.prompt;

import dev.flinkdelta.cli.internal.cluster.EmbeddedCluster;
import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.cli.internal.output.OutputFormat;
import dev.flinkdelta.cli.internal.script.Script;
import dev.flinkdelta.cli.internal.script.ScriptStatement;
import dev.flinkdelta.cli.internal.script.StatementRunner;
import dev.flinkdelta.cli.internal.session.SqlSession;
import java.io.IOException;
import java.util.function.Function;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.InfoCmp.Capability;

/** Reads statements from a person and runs them, until they leave. */
public final class Prompt {
  private static final String HELP =
      """
      End a statement with ;   Tab completes, arrows and Ctrl-R recall, Ctrl-C cancels.

        CREATE TABLE t (id BIGINT, name STRING);      a Delta table in the warehouse
        INSERT INTO t VALUES (1, 'one');
        SELECT * FROM t;    SELECT * FROM delta.`/any/path`;
        SHOW TABLES;    DESCRIBE t;    DESCRIBE HISTORY t;
        SELECT * FROM t VERSION AS OF 1;
        OPTIMIZE t;    VACUUM t DRY RUN;
        SET 'execution.runtime-mode' = 'streaming';   queries now follow the table
        SET;    RESET;    clear    exit""";

  private final SqlSession session;
  private final EmbeddedCluster cluster;
  private final Console console;
  private final StatementRunner runner;
  private final Function<Throwable, String> describe;

  public Prompt(
      SqlSession session,
      EmbeddedCluster cluster,
      Console console,
      OutputFormat format,
      Function<Throwable, String> describe) {
    this.session = session;
    this.cluster = cluster;
    this.console = console;
    this.runner = new StatementRunner(session, console, format, false);
    this.describe = describe;
  }

  public void run() throws IOException {
    try (Terminal terminal = TerminalBuilder.builder().system(true).dumb(true).build()) {
      // The line editor takes the signal over while it reads.
      terminal.handle(Terminal.Signal.INT, signal -> cluster.cancel());
      console.measureWith(terminal::getWidth);
      LineReader editor = LineEditor.create(terminal, session);
      console.note("Flink SQL on Delta Lake. End a statement with ; or type help or exit.");
      while (true) {
        String input = read(editor);
        switch (LineEditor.promptCommand(input)) {
          case "exit", "quit" -> {
            return;
          }
          case "help" -> console.note(HELP);
          case "clear" -> terminal.puts(Capability.clear_screen);
          default -> execute(input);
        }
      }
    }
  }

  private String read(LineReader editor) {
    try {
      return editor.readLine(session.isStreaming() ? "stream> " : "delta> ");
    } catch (UserInterruptException e) {
      return "";
    } catch (EndOfFileException e) {
      return "exit";
    }
  }

  private void execute(String input) {
    cluster.resume();
    // The line editor hands over only complete input, so the script has nothing left open.
    for (ScriptStatement statement : new Script(input, "").statements()) {
      if (!cluster.whileOpen(() -> succeeds(statement))) {
        return;
      }
    }
  }

  private boolean succeeds(ScriptStatement statement) {
    try {
      console.note(runner.run(statement));
      return !cluster.isCancelled();
    } catch (Exception | LinkageError | AssertionError | StackOverflowError e) {
      runner.reportFailure(
          statement, cluster.isCancelled() ? "Cancelled." : "Error: " + describe.apply(e));
      return false;
    }
  }
}
