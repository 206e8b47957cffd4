package dev.flinkdelta.cli.internal.output;

import java.util.List;
import java.util.StringJoiner;
import org.jline.utils.AttributedString;

/**
 * Shows each row as a block with one line for each column, when a table would not fit the screen.
 */
final class RecordLayout {
  private static final int MIN_VALUE_WIDTH = 20;
  private static final int MAX_LINES_PER_VALUE = 12;

  private final List<Cell> names;
  private final int nameWidth;
  private final int valueWidth;
  private long rows;

  /** Makes a layout that numbers its rows after those that were printed already. */
  RecordLayout(List<Cell> names, int screenWidth, long rowsBefore) {
    this.names = names;
    nameWidth = names.stream().mapToInt(Cell::width).max().orElse(0);
    valueWidth = Math.max(MIN_VALUE_WIDTH, screenWidth - nameWidth - " | ".length());
    rows = rowsBefore;
  }

  String format(List<Cell> row) {
    StringJoiner block = new StringJoiner("\n").add("-[ row " + ++rows + " ]-");
    for (int i = 0; i < names.size(); i++) {
      String label = names.get(i).padded(nameWidth);
      Cell value = row.get(i).shortened(MAX_LINES_PER_VALUE * valueWidth);
      for (AttributedString part :
          new AttributedString(value.text()).columnSplitLength(valueWidth)) {
        block.add(label + " | " + part);
        label = " ".repeat(nameWidth);
      }
    }
    return block.toString();
  }
}
