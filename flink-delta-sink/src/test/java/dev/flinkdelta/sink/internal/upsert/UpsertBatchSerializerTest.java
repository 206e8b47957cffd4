package dev.flinkdelta.sink.internal.upsert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.ChangeFile;
import dev.flinkdelta.core.internal.action.FileAction;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.files.KeyRange;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.index.UpsertKey;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.roaringbitmap.RoaringBitmap;

class UpsertBatchSerializerTest {
  private static final AddFile DATA = AddFile.of("new", Map.of(), 1, 2, null);
  private static final ChangeFile CHANGES = new ChangeFile("cdc", Map.of(), 3);
  private static final Map<String, FileAction> FILES = Map.of("new", DATA, "cdc", CHANGES);

  /** Savepoints hold these bytes, so they must stay readable. */
  private static final byte[] VERSION_1 =
      HexFormat.of()
          .parseHex(
              "00000001" // version
                  + "00000001036964"
                  + "04726576"
                  + "00026670" // key, ordering, fingerprint
                  + "0003732f38"
                  + "00000002"
                  + "00000005" // range
                  + "0000000000000029"
                  + "000000010270" // version, pending files
                  + "00000001046f6c64"
                  + "3a300000010000000000010010000000"
                  + "03000700" // deleted
                  + "0000"
                  + "0000000000000000"
                  + "00000013" // the spool of deleted keys
                  + "01"
                  + "000000088000000000000009"
                  + "0000000101"
                  + "00"
                  + "00000001046e6577" // data files
                  + "01"
                  + "00027363"
                  + "0000000104636463"); // change files

  private static final byte[] VERSION_2 =
      HexFormat.of()
          .parseHex(
              "00000002" // version
                  + "00000001036964"
                  + "0000000202610262"
                  + "00026670" // key, ordering, fingerprint
                  + "0003732f38"
                  + "00000002"
                  + "00000005" // range
                  + "0000000000000029"
                  + "00000000" // version, pending files
                  + "00000000" // deleted
                  + "0000"
                  + "0000000000000000"
                  + "0000000100" // no deleted keys
                  + "00000001046e6577"
                  + "00" // data files, no change files
                  + "01" // merged
                  + "57"
                  + HexFormat.of()
                      .formatHex(
                          "{\"type\":\"struct\",\"fields\":[{\"name\":\"id\",\"type\":\"long\",\"nullable\":true,\"metadata\":{}}]}"
                              .getBytes(StandardCharsets.UTF_8))
                  + "0000"
                  + "0000000000000000"
                  + "00000030" // the log
                  + "00000001"
                  + "0000000100000003" // one current row
                  + "00000018"
                  + "0202000000000000"
                  + "0900000000000000"
                  + "0000000000000000" // a change
                  + "00000000"
                  + "ffffffff"
                  + "00000001046f6c64"
                  + "3a300000010000000000010010000000"
                  + "03000700" // kept
                  + "00000001046f6c64"
                  + "0000000100000000"); // starts

  @Test
  void readsVersion2AndWritesItBack() throws IOException {
    UpsertBatch batch = UpsertBatchSerializer.read(VERSION_2, FILES);
    assertThat(batch.key().ordering()).containsExactly("a", "b");
    assertThat(batch.merged().schema().names()).containsExactly("id");
    assertThat(batch.merged().kept()).isEqualTo(Map.of("old", RoaringBitmap.bitmapOf(3, 7)));
    assertThat(batch.merged().starts()).isEqualTo(Map.of("old", 1L << 32));
    List<String> changes = new ArrayList<>();
    batch
        .merged()
        .read(
            TableRef.of("/unused"),
            (change, current) ->
                changes.add(
                    change.getRowKind()
                        + " "
                        + change.getLong(0)
                        + " "
                        + change.isNullAt(1)
                        + " "
                        + (current[0] - (1L << 32))));
    assertThat(changes).containsExactly("UPDATE_AFTER 9 true 3");
    assertThat(UpsertBatchSerializer.write(batch)).isEqualTo(VERSION_2);
  }

  @Test
  void readsVersion1() throws IOException {
    UpsertBatch batch = UpsertBatchSerializer.read(VERSION_1, FILES);

    assertThat(batch.key()).isEqualTo(new UpsertKey(List.of("id"), "rev"));
    assertThat(batch.fingerprint()).isEqualTo("fp");
    assertThat(batch.coverage())
        .isEqualTo(new LookupCoverage(new KeyRange("s/8", 2, 5), 41, Set.of("p")));
    assertThat(batch.deleted()).isEqualTo(Map.of("old", RoaringBitmap.bitmapOf(3, 7)));
    assertThat(batch.files()).containsExactly(DATA);
    assertThat(batch.changeFeed()).isEqualTo(new UpsertBatch.ChangeFeed("sc", List.of(CHANGES)));
    RowKey deleted = new RowKey();
    batch
        .deletedKeys()
        .read(
            TableRef.of("/unused"),
            in -> {
              while (in.readBoolean()) {
                deleted.readFrom(in);
              }
            });
    assertThat(deleted.key.word(0)).isEqualTo(9 ^ Long.MIN_VALUE);
    assertThat(deleted.order.toByteArray()).containsExactly(1);
    assertThat(batch.merged()).isNull();
  }

  @Test
  void refusesANewerVersion() {
    assertThatThrownBy(() -> UpsertBatchSerializer.read(new byte[] {0, 0, 0, 3}, FILES))
        .hasMessageContaining("needs a newer flink-delta");
  }
}
