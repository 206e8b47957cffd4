package dev.flinkdelta.cli.internal.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.StringJoiner;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;

class TablePrinterTest {
  private final StringJoiner out = new StringJoiner("\n");

  private TablePrinter printer(String... columns) {
    return new TablePrinter(List.of(columns), false, ZoneId.of("Asia/Tokyo"), 0, out::add);
  }

  @Test
  void wideAndControlCharactersKeepTheTableAligned() {
    TablePrinter table = printer("s", "n", "at");
    table.add(Row.of("日本", 5, Instant.EPOCH));
    table.add(Row.of("a\n\033", 100, null));
    table.flush();
    table.finish();

    assertThat(out.toString().lines())
        .contains(
            "| 日本      |   5 | 1970-01-01 09:00:00 |",
            "| a\\n\\u001b | 100 | NULL                |");
  }

  @Test
  void theHeaderComesAgainWhenLaterRowsAreWider() {
    TablePrinter table = printer("s");
    for (String value : List.of("a", "b", "wide")) {
      table.add(Row.of(value));
      table.flush();
    }

    assertThat(out.toString().lines().filter(line -> line.startsWith("|")))
        .containsExactly("| s |", "| a |", "| b |", "| s    |", "| wide |");
  }

  @Test
  void rowsTooWideForTheScreenBecomeBlocksWithTheirValuesWrapped() {
    TablePrinter table =
        new TablePrinter(
            List.of("version", "metrics", "note"), false, ZoneId.of("UTC"), 40, out::add);
    table.add(Row.of(1, "short", ""));
    table.flush();
    table.add(Row.of(2, "a".repeat(30) + "b".repeat(30) + "c", ""));
    table.flush();
    table.finish();

    assertThat(out.toString().lines())
        .contains("|       1 | short   |      |")
        .endsWith(
            "-[ row 2 ]-",
            "version | 2",
            "metrics | " + "a".repeat(30),
            "        | " + "b".repeat(30),
            "        | c",
            "note    | ");
  }
}
