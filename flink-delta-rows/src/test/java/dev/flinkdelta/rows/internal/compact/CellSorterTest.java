package dev.flinkdelta.rows.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CellSorterTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 5_000, 1 << 30})
  void returnsEachCellsRowsInOrderHoweverOftenItSpills(long memory) throws IOException {
    Random random = new Random(memory);
    Map<Integer, List<String>> added = new HashMap<>();
    try (CellSorter sorter = new CellSorter(RowType.of(VarCharType.STRING_TYPE), memory)) {
      for (int position = 0; position < 2_000; position++) {
        int cell = random.nextInt(20);
        String text = "x".repeat(random.nextInt(300));
        sorter.add(cell, GenericRowData.of(StringData.fromString(text)), position % 3, position);
        added
            .computeIfAbsent(cell, absent -> new ArrayList<>())
            .add(text + position % 3 + "/" + position);
      }
      for (int cell = 0; cell < 21; cell++) {
        List<String> drained = new ArrayList<>();
        sorter.drain(
            cell,
            (row, input, position) ->
                drained.add(row.getString(0).toString() + input + "/" + position));
        assertThat(drained).isEqualTo(added.getOrDefault(cell, List.of()));
      }
    }
  }
}
