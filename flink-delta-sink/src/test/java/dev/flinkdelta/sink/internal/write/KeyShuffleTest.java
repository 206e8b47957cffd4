package dev.flinkdelta.sink.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import dev.flinkdelta.sink.testing.Events;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.api.Test;

class KeyShuffleTest {
  @Test
  void aCharKeyGoesToOneWriterHoweverItIsPadded() {
    UpsertKey key = new UpsertKey(List.of("code"), List.of(), false, "deduplicate", Set.of("code"));
    ToIntFunction<RowData> keys =
        KeyShuffle.ofRows(TableRef.of("/table"), Events.type("code STRING"), key);
    for (String code : List.of("a", "b", "cd")) {
      assertThat(keys.applyAsInt(Events.row(code + "  ")))
          .isEqualTo(keys.applyAsInt(Events.row(code)));
    }
  }
}
