package dev.flinkdelta.source.internal.enumerator;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.source.internal.plan.SplitPlanner;
import dev.flinkdelta.source.internal.split.Cursor;
import dev.flinkdelta.source.internal.split.DataFile;
import dev.flinkdelta.source.internal.split.FileSplit;
import dev.flinkdelta.source.internal.split.RowSelection;
import dev.flinkdelta.source.internal.split.ScanPosition;
import dev.flinkdelta.source.internal.split.SplitCodec;
import dev.flinkdelta.source.internal.split.SplitOrigin;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class StateFormatTest {
  private static final FileSplit SPLIT =
      new FileSplit(
          new SplitOrigin(SplitOrigin.Kind.CHANGE, 7, 1_700_000_000_000L, 2345),
          new DataFile("p=a%20b/part-1.parquet", 900, Map.of("p", "a b"), 1234),
          new RowSelection(
              RowSelection.Kind.REMOVED,
              new DeletionVector("u", "ab^-aqEH.-t@S}K{vb[*k^", 4, 40, 6),
              new DeletionVector(
                  "i", "wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", null, 40, 6)),
          300,
          600,
          42);
  private static final ScanPosition POSITION =
      new ScanPosition("table-id", Cursor.after(SPLIT), 99, "ts");

  @Test
  void readsAndWritesTheBytesOfASplit() throws IOException {
    assertThat(new SplitCodec().deserialize(1, bytes("split-v1.bin"))).isEqualTo(SPLIT);
    assertThat(new SplitCodec().serialize(SPLIT)).isEqualTo(bytes("split-v1.bin"));
  }

  @Test
  void readsEveryVersionOfTheEnumeratorsStateAndWritesTheNewest() throws IOException {
    ScanStateSerializer serializer = new ScanStateSerializer();
    ScanState state = new ScanState(POSITION, List.of(SPLIT), List.of(SPLIT.range(0, 300)));

    assertThat(serializer.deserialize(1, bytes("scan-v1.bin")))
        .isEqualTo(new ScanState(POSITION, List.of(SPLIT), List.of()));
    assertThat(serializer.deserialize(2, bytes("scan-v2.bin"))).isEqualTo(state);
    assertThat(serializer.serialize(state)).isEqualTo(bytes("scan-v2.bin"));
  }

  @Test
  void stateOfANewerConnectorIsRefused() {
    assertThatThrownBy(() -> new ScanStateSerializer().deserialize(3, bytes("scan-v2.bin")))
        .hasMessageContaining("format version 3");
  }

  @Test
  void plannedSplitsAreNotState() {
    ScanPosition start = POSITION.at(Cursor.atCommit(7));
    SplitQueue queue = new SplitQueue(new ScanState(start));
    queue.add(
        new SplitPlanner.Page(
            Collections.nCopies(1000, SPLIT),
            Cursor.atCommit(8),
            SplitPlanner.Status.MORE,
            SplitPlanner.Backlog.UNKNOWN,
            OptionalLong.empty()));
    queue.remove();

    assertThat(queue.state(List.of())).isEqualTo(new ScanState(POSITION));
  }

  private static byte[] bytes(String name) throws IOException {
    try (InputStream in = StateFormatTest.class.getResourceAsStream("/state/" + name)) {
      return requireNonNull(in).readAllBytes();
    }
  }
}
