package dev.flinkdelta.cli.internal.script;

import dev.flinkdelta.cli.internal.cluster.RowsRead;
import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.cli.internal.output.Counts;
import dev.flinkdelta.cli.internal.output.JsonPrinter;
import dev.flinkdelta.cli.internal.output.OutputFormat;
import dev.flinkdelta.cli.internal.output.RowPrinter;
import dev.flinkdelta.cli.internal.output.TablePrinter;
import dev.flinkdelta.cli.internal.output.Ticker;
import dev.flinkdelta.cli.internal.script.ScriptStatement.Kind;
import dev.flinkdelta.cli.internal.session.SqlSession;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** Runs a statement to its end, showing its progress and printing its rows. */
public final class StatementRunner {
  private final SqlSession session;
  private final ResumeHint resumption;
  private final Console console;
  private final OutputFormat format;
  private final boolean reportsAreResults;
  private volatile @Nullable RowPrinter streamed;

  /**
   * Makes a runner for one session.
   *
   * @param hasQueries whether any statement is a query. JSON output then holds the queries' rows
   *     alone, and reports go to standard error.
   */
  public StatementRunner(
      SqlSession session, Console console, OutputFormat format, boolean hasQueries) {
    this.session = session;
    this.resumption = new ResumeHint(session);
    this.console = console;
    this.format = format;
    reportsAreResults = format == OutputFormat.TABLE || !hasQueries;
  }

  /** Returns a few words on the outcome, such as {@code 3 rows (0.4 s)}. */
  public String run(ScriptStatement statement) throws Exception {
    long started = System.nanoTime();
    long rowsBefore = RowsRead.total();
    Ticker ticker = new Ticker(() -> tick(started, rowsBefore));
    try {
      String outcome = finish(statement.kind(), session.execute(statement.sql()));
      resumption.afterSuccess();
      return String.format(
          Locale.ROOT, "%s (%.1f s)", outcome, (System.nanoTime() - started) / 1e9);
    } finally {
      ticker.close();
      streamed = null;
      console.status("");
    }
  }

  /** Prints why a statement ended early, and how to resume it if it was a streaming write. */
  public void reportFailure(ScriptStatement statement, String message) {
    console.note(message);
    resumption.afterFailure(statement).ifPresent(console::note);
  }

  @SuppressWarnings("try") // close() declares Exception, which javac takes for an interrupt.
  private String finish(Kind kind, TableResult result) throws Exception {
    if (kind == Kind.CHANGE && result.getJobClient().isPresent()) {
      result.getJobClient().get().getJobExecutionResult().get();
      return "OK";
    }
    if (result.getResultKind() == ResultKind.SUCCESS) {
      return "OK";
    }
    boolean toOutput =
        kind == Kind.QUERY
            || (kind == Kind.REPORT ? reportsAreResults : format == OutputFormat.TABLE);
    RowPrinter printer = printer(result, toOutput ? console::print : console::note);
    if (session.isStreaming()) {
      streamed = printer;
    }
    long count = 0;
    try (CloseableIterator<Row> rows = result.collect()) {
      while (console.isOpen() && rows.hasNext()) {
        printer.add(rows.next());
        count++;
      }
    } finally {
      streamed = null;
      printer.flush();
    }
    printer.finish();
    return kind == Kind.QUERY ? Counts.of(count, "row") : "OK";
  }

  private RowPrinter printer(TableResult result, Consumer<String> lines) {
    var columns = result.getResolvedSchema().getColumnNames();
    if (format == OutputFormat.JSON) {
      return new JsonPrinter(columns, lines);
    }
    boolean changelog = session.isStreaming() && result.getJobClient().isPresent();
    return new TablePrinter(columns, changelog, session.zone(), console.screenWidth(), lines);
  }

  private void tick(long started, long rowsBefore) {
    RowPrinter printer = streamed;
    if (printer != null) {
      printer.flush();
    }
    long seconds = TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - started);
    if (seconds >= 2) {
      console.status(
          String.format(
              Locale.ROOT,
              "%d s, %,d rows read. Ctrl-C cancels.",
              seconds,
              RowsRead.total() - rowsBefore));
    }
  }
}
