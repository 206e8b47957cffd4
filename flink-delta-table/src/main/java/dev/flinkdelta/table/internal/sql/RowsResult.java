package dev.flinkdelta.table.internal.sql;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ResultKind;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowUtils;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.StringUtils;

/** The result of a statement that has finished, whose few rows are at hand. */
public final class RowsResult implements TableResult {
  private final ResultKind kind;
  private final ResolvedSchema schema;
  private final List<Row> rows;

  private RowsResult(ResultKind kind, ResolvedSchema schema, List<Row> rows) {
    this.kind = kind;
    this.schema = schema;
    this.rows = rows;
  }

  /** Returns the result of a statement that has nothing to report. */
  public static TableResult ok() {
    ResolvedSchema schema = ResolvedSchema.of(Column.physical("result", DataTypes.STRING()));
    return new RowsResult(ResultKind.SUCCESS, schema, List.of(Row.of("OK")));
  }

  /** Returns rows of the given ROW type, whose fields are set by position. */
  public static TableResult of(DataType rowType, List<Row> rows) {
    List<String> names = DataType.getFieldNames(rowType);
    ResolvedSchema schema = ResolvedSchema.physical(names, DataType.getFieldDataTypes(rowType));
    return new RowsResult(
        ResultKind.SUCCESS_WITH_CONTENT, schema, rows.stream().map(r -> named(r, names)).toList());
  }

  /** Lets callers get fields by name as well as by position, as with the rows of a query. */
  private static Row named(Row row, List<String> names) {
    LinkedHashMap<String, Integer> positions = new LinkedHashMap<>();
    Object[] values = new Object[names.size()];
    for (int i = 0; i < values.length; i++) {
      positions.put(names.get(i), i);
      values[i] = row.getField(i);
    }
    return RowUtils.createRowWithNamedPositions(row.getKind(), values, positions);
  }

  @Override
  public Optional<JobClient> getJobClient() {
    return Optional.empty();
  }

  @Override
  public void await() {}

  @Override
  public void await(long timeout, TimeUnit unit) {}

  @Override
  public ResolvedSchema getResolvedSchema() {
    return schema;
  }

  @Override
  public ResultKind getResultKind() {
    return kind;
  }

  @Override
  public CloseableIterator<Row> collect() {
    return CloseableIterator.adapterForIterator(rows.iterator());
  }

  @Override
  public void print() {
    if (kind == ResultKind.SUCCESS) {
      System.out.println("OK");
      return;
    }
    List<List<String>> lines = new ArrayList<>(List.of(schema.getColumnNames()));
    for (Row row : rows) {
      List<String> cells = new ArrayList<>();
      for (int i = 0; i < row.getArity(); i++) {
        Object value = row.getField(i);
        cells.add(value == null ? "<NULL>" : StringUtils.arrayAwareToString(value));
      }
      lines.add(cells);
    }
    int[] widths = new int[schema.getColumnCount()];
    Arrays.setAll(widths, i -> lines.stream().mapToInt(l -> l.get(i).length()).max().orElse(0));
    StringBuilder rule = new StringBuilder("+");
    Arrays.stream(widths).forEach(width -> rule.append("-".repeat(width + 2)).append('+'));
    StringBuilder out = new StringBuilder(rule).append('\n');
    for (int line = 0; line < lines.size(); line++) {
      for (int i = 0; i < widths.length; i++) {
        String cell = lines.get(line).get(i);
        out.append("| ").append(" ".repeat(widths[i] - cell.length())).append(cell).append(' ');
      }
      out.append("|\n");
      if (line == 0 || line == rows.size()) {
        out.append(rule).append('\n');
      }
    }
    System.out.print(out);
  }
}
