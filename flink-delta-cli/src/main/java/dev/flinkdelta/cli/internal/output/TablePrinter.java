package dev.flinkdelta.cli.internal.output;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * An aligned table for people. Columns fit the rows seen so far; when later rows need more room,
 * the header is printed again. Rows that are too wide for the screen are printed as blocks.
 */
public final class TablePrinter implements RowPrinter {
  private static final int BATCH_ROWS = 1000;
  private static final int MAX_CELL_WIDTH = 60;

  private final List<Cell> header = new ArrayList<>();
  private final boolean changelog;
  private final boolean mayBeDocument;
  private final ZoneId zone;
  private final int screenWidth;
  private final Consumer<String> lines;
  private final List<Row> batch = new ArrayList<>();
  private final int[] widths;
  private boolean started;
  private boolean document;
  private long printedRows;
  private @Nullable RecordLayout records;

  /**
   * Makes a printer for one result.
   *
   * @param changelog whether to show each row's kind, such as {@code +I}
   * @param screenWidth the width to keep to, or 0 to print every value whole
   */
  public TablePrinter(
      List<String> columns,
      boolean changelog,
      ZoneId zone,
      int screenWidth,
      Consumer<String> lines) {
    this.changelog = changelog;
    this.mayBeDocument = columns.equals(List.of("result"));
    this.zone = zone;
    // A lone column is left for the terminal to wrap.
    this.screenWidth = columns.size() > 1 ? screenWidth : 0;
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
    if (records != null) {
      return;
    }
    if (started) {
      lines.accept(rule());
    } else if (!document) {
      print(List.of());
    }
  }

  private void print(List<List<Cell>> rows) {
    int[] before = widths.clone();
    rows.forEach(
        row -> Arrays.setAll(widths, i -> Math.max(widths[i], fitted(row.get(i)).width())));
    if (records == null && screenWidth > 0 && rule().length() > screenWidth) {
      records = new RecordLayout(header, screenWidth, printedRows);
    }
    if (records != null) {
      lines.accept(
          rows.isEmpty()
              ? "(no rows)"
              : rows.stream().map(records::format).collect(Collectors.joining("\n")));
      return;
    }
    printedRows += rows.size();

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
      cells.add(Cell.of(row.getField(i), zone));
    }
    return cells;
  }

  private Cell fitted(Cell cell) {
    return screenWidth > 0 ? cell.shortened(MAX_CELL_WIDTH) : cell;
  }

  private String line(List<Cell> cells) {
    StringJoiner line = new StringJoiner(" | ", "| ", " |");
    for (int i = 0; i < widths.length; i++) {
      line.add(fitted(cells.get(i)).padded(widths[i]));
    }
    return line.toString();
  }

  private String rule() {
    StringJoiner rule = new StringJoiner("-+-", "+-", "-+");
    Arrays.stream(widths).forEach(width -> rule.add("-".repeat(width)));
    return rule.toString();
  }
}
