package dev.flinkdelta.cli.internal.demo;

import dev.flinkdelta.cli.internal.output.Console;
import dev.flinkdelta.cli.internal.output.OutputFormat;
import dev.flinkdelta.cli.internal.script.ScriptStatement;
import dev.flinkdelta.cli.internal.script.StatementRunner;
import dev.flinkdelta.cli.internal.session.SqlSession;
import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.table.internal.session.Session;
import java.util.Locale;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/** A tour of the product in plain SQL, which checks its own claim at the end. */
public final class Demo {
  private static final int EVENTS_PER_SECOND = 20_000;

  private final SqlSession session;
  private final Console console;
  private final StatementRunner runner;
  private final int events;

  public Demo(SqlSession session, Console console, int events) {
    this.session = session;
    this.console = console;
    this.runner = new StatementRunner(session, console, OutputFormat.TABLE, true);
    this.events = events;
  }

  public void run(String warehouse) throws Exception {
    step("1. Create a Delta table in " + warehouse);
    show(
        "CREATE TABLE events (id BIGINT, kind STRING, amount DECIMAL(6, 2), ts TIMESTAMP_LTZ(6))\nPARTITIONED BY (kind)");

    step(
        format(
            "2. Stream %,d events into it, crash a task, and tail it from a second job", events));
    StreamWatcher watcher = stream();

    step("3. Each checkpoint became one version, and old versions can still be read");
    session.execute("RESET");
    show(
        "SELECT version, `timestamp`, operation FROM `events$history` ORDER BY version DESC LIMIT 4");
    show("SELECT kind, COUNT(*) AS events FROM events VERSION AS OF 1 GROUP BY kind ORDER BY kind");

    step("4. Count");
    verify(watcher);

    String command = System.getProperty("flinkdelta.command", "flink-delta");
    console.print("\nThe table is " + warehouse + "/events. Query it with:\n");
    console.print(
        format(
            "  %s sql --warehouse %s -e \"SELECT kind, COUNT(*) AS n FROM events GROUP BY kind\"",
            shellWord(command), shellWord(warehouse)));
  }

  private StreamWatcher stream() throws Exception {
    CrashOnce.STATE.set(CrashOnce.State.WAITING);
    session.env().createTemporarySystemFunction("CRASH_ONCE", CrashOnce.class);
    session.execute("SET 'execution.runtime-mode' = 'streaming'");
    session.execute("SET 'parallelism.default' = '2'");
    session.execute(
        format(
            """
            CREATE TEMPORARY TABLE generated (id BIGINT, amount DECIMAL(6, 2)) WITH (
              'connector' = 'datagen', 'rows-per-second' = '%d',
              'fields.amount.min' = '1', 'fields.amount.max' = '500',
              'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '%d')""",
            EVENTS_PER_SECOND, events));
    TableResult tail =
        start("SELECT id FROM events /*+ OPTIONS('updateCheckIntervalMillis' = '200') */");
    TableResult insert =
        start(
            format(
                """
                INSERT INTO events
                SELECT CRASH_ONCE(id, %d), TRIM(ARRAY['view', 'click', 'buy'][CAST(id %% 3 AS INT) + 1]), amount, NOW()
                FROM generated""",
                events));
    StreamWatcher watcher = new StreamWatcher(console, events);
    watcher.watch(insert.getJobClient().orElseThrow(), tail);
    return watcher;
  }

  private void verify(StreamWatcher watcher) {
    Row counts =
        Session.drain(start("SELECT COUNT(*), COUNT(DISTINCT id) FROM events").collect()).get(0);
    long stored = counts.getFieldAs(0);
    long distinct = counts.getFieldAs(1);
    console.print(format("  generated         %,9d", events));
    console.print(format("  in the table      %,9d  (%,d distinct)", stored, distinct));
    console.print(
        format("  seen by the tail  %,9d  (%,d distinct)", watcher.seen(), watcher.distinct()));
    if (stored != events
        || distinct != events
        || watcher.seen() != events
        || watcher.distinct() != events) {
      throw new DeltaException("The counts differ: events were lost or doubled.");
    }
    console.print("\nEvery event arrived exactly once: 0 lost, 0 duplicated.");
  }

  private void step(String title) {
    console.print("\n" + title + "\n");
  }

  private void show(String sql) throws Exception {
    echo(sql);
    runner.run(new ScriptStatement(sql, "the demo"));
  }

  private TableResult start(String sql) {
    echo(sql);
    return session.execute(sql);
  }

  private void echo(String sql) {
    console.print("> " + sql.replace("\n", "\n  "));
  }

  private static String shellWord(String text) {
    return text.matches("[\\w./:-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
