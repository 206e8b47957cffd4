package dev.flinkdelta.cli.internal.output;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.apache.flink.types.Row;

/**
 * An aligned table for people. Columns fit the rows seen so far; when later rows need more room,
 * the header is printed again.
 */
public final class TablePrinter implements RowPrinter {
  private static final int BATCH_ROWS = 1000;

  private final List<Cell> header = new ArrayList<>();
  private final boolean changelog;
  private final boolean mayBeDocument;
  private final ZoneId zone;
  private final boolean shorten;
  private final Consumer<String> lines;
  private final List<Row> batch = new ArrayList<>();
  private final int[] widths;
  private boolean started;
  private boolean document;

  /**
   * Makes a printer for one result.
   *
   * @param changelog whether to show each row's kind, such as {@code +I}
   * @param shorten whether to cut long values, as suits a screen
   */
  public TablePrinter(
      List<String> columns,
      boolean changelog,
      ZoneId zone,
      boolean shorten,
      Consumer<String> lines) {
    this.changelog = changelog;
    this.mayBeDocument = columns.equals(List.of("result"));
    this.zone = zone;
    this.shorten = shorten && columns.size() > 1;
    this.lines = lines;
    if (changelog) {
      header.add(Cell.of("op", zone));
    }
    columns.forEach(name -> header.add(Cell.of(name, zone)));
    widths = header.stream().mapToInt(Cell::width).toArray();
  }

  @Override
  public synchronized void add(Row row) {
    batch.add(row);
    if (batch.size() == BATCH_ROWS) {
      flush();
    }
  }

  @Override
  public synchronized void flush() {
    if (batch.isEmpty()) {
      return;
    }
    // A plan or a CREATE statement is meant to be read and copied as it is.
    if (mayBeDocument
        && !started
        && batch.size() == 1
        && batch.get(0).getField(0) instanceof String text
        && text.contains("\n")) {
      document = true;
      lines.accept(text.stripTrailing());
    } else {
      print(batch.stream().map(this::cells).toList());
    }
    batch.clear();
  }

  @Override
  public synchronized void finish() {
    if (started) {
      lines.accept(rule());
    } else if (!document) {
      print(List.of());
    }
  }

  private void print(List<List<Cell>> rows) {
    int[] before = widths.clone();
    rows.forEach(row -> Arrays.setAll(widths, i -> Math.max(widths[i], row.get(i).width())));
    StringJoiner text = new StringJoiner("\n");
    if (!started || !Arrays.equals(before, widths)) {
      text.add(rule()).add(line(header)).add(rule());
    }
    rows.forEach(row -> text.add(line(row)));
    started = true;
    lines.accept(text.toString());
  }

  private List<Cell> cells(Row row) {
    List<Cell> cells = new ArrayList<>();
    if (changelog) {
      cells.add(Cell.of(row.getKind().shortString(), zone));
    }
    for (int i = 0; i < row.getArity(); i++) {
      Cell cell = Cell.of(row.getField(i), zone);
      cells.add(shorten ? cell.shortened() : cell);
    }
    return cells;
  }

  private String line(List<Cell> cells) {
    StringJoiner line = new StringJoiner(" | ", "| ", " |");
    for (int i = 0; i < widths.length; i++) {
      line.add(cells.get(i).padded(widths[i]));
    }
    return line.toString();
  }

  private String rule() {
    StringJoiner rule = new StringJoiner("-+-", "+-", "-+");
    Arrays.stream(widths).forEach(width -> rule.add("-".repeat(width)));
    return rule.toString();
  }
}
