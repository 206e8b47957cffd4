package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.RowKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class ChangeFoldTest {
  private record Change(int order, String value) {}

  @Test
  void theFoldsFollowABudgetThatShrinks() throws IOException {
    KeyEncoder encoder =
        new KeyEncoder(List.of(new KeyEncoder.Column("id", 0, new IntType())), null);
    RowDataSerializer serializer = new RowDataSerializer(new IntType(), VarCharType.STRING_TYPE);
    AtomicLong budget = new AtomicLong();
    AtomicLong applied = new AtomicLong();
    FoldBuffer folds =
        new FoldBuffer(2, budget::get, null, (fold, from, to) -> applied.addAndGet(to - from));
    RowKey key = new RowKey();
    int id = 0;
    for (long bytes : new long[] {8 << 20, 1 << 20, 256 << 10}) {
      budget.set(bytes);
      for (int i = 0; i < 60_000; i++) {
        RowData row = GenericRowData.of(id++, StringData.fromString("x".repeat(120)));
        encoder.encode(row, key);
        folds.add(key, serializer.toBinaryRow(row));
      }
      assertThat(folds.allocatedBytes()).isBetween(bytes / 2, bytes + bytes / 4);
    }
    folds.flush();
    assertThat(applied).hasValue(id);
  }

  @Test
  void keepsTheNewestChangeOfEachKeyEvenWhenHashesCollide() {
    KeyEncoder encoder =
        new KeyEncoder(
            List.of(new KeyEncoder.Column("id", 0, new IntType())),
            new KeyEncoder.Column("order", 1, new IntType()));
    RowDataSerializer serializer =
        new RowDataSerializer(new IntType(), new IntType(), VarCharType.STRING_TYPE);
    Random random = new Random(3);
    ChangeFold fold = new ChangeFold(3, () -> 1 << 20, null);
    RowKey key = new RowKey();
    for (int round = 0; round < 3; round++) {
      Map<Integer, Change> model = new LinkedHashMap<>();
      for (int step = 0; step < 5_000; step++) {
        int id = random.nextInt(700);
        boolean delete = random.nextInt(4) == 0;
        String value = delete ? "deleted" : "x".repeat(random.nextInt(40)) + step;
        Change change = new Change(random.nextInt(5) - 2, value);
        model.merge(id, change, (old, next) -> next.order() >= old.order() ? next : old);
        RowData row = GenericRowData.of(id, change.order(), StringData.fromString(value));
        encoder.encode(row, key);
        key.hash &= 0xFF_0000_0000L;
        fold.add(key, delete ? null : serializer.toBinaryRow(row));
      }
      List<String> folded = new ArrayList<>();
      for (int i = 0; i < fold.size(); i++) {
        RowData row = fold.read(i, key);
        folded.add(row == null ? "deleted" : row.getString(2).toString());
      }
      assertThat(folded).isEqualTo(model.values().stream().map(Change::value).toList());
      fold.clear();
    }
  }
}
