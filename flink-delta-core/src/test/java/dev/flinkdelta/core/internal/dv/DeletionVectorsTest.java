package dev.flinkdelta.core.internal.dv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.testing.FaultyStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class DeletionVectorsTest {
  @TempDir Path dir;

  @Test
  void randomVectorsComeBackFromFilesAndFromInlineText() throws IOException {
    TableRef table = TableRef.of(dir.toString());
    Random random = new Random(5);
    Map<DeletionVector, RoaringBitmap> written = new HashMap<>();
    try (DeletionVectorWriter writer = new DeletionVectorWriter(table)) {
      for (int i = 0; i < 40; i++) {
        RoaringBitmap positions =
            RoaringBitmap.bitmapOf(
                random.ints(random.nextInt(6000), 0, 1 << random.nextInt(1, 24)).toArray());
        written.put(writer.write(positions), positions);
        written.put(DeletionVectorWriter.inline(positions), positions);
      }
    }
    written.forEach(
        (vector, positions) ->
            assertThat(DeletionVectors.read(table, vector).toArray())
                .isEqualTo(positions.toArray()));
  }

  @Test
  void manyRemoteVectorsAreFetchedAFewFilesAtATime() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    TableRef table =
        TableRef.of(
            FaultyStorage.at(
                dir, (call, file) -> requests.addAndGet(call == FaultyStorage.Call.OPEN ? 1 : 0)));
    Map<DeletionVector, RoaringBitmap> written = new HashMap<>();
    for (int file = 0; file < 30; file++) {
      try (DeletionVectorWriter writer = new DeletionVectorWriter(table)) {
        for (RoaringBitmap positions :
            List.of(RoaringBitmap.bitmapOf(file), RoaringBitmap.bitmapOf(100 + file))) {
          written.put(writer.write(positions), positions);
        }
      }
    }
    long threeFiles = 3 * 2 * (written.keySet().iterator().next().sizeInBytes() + 8L);
    written.put(DeletionVectorWriter.inline(RoaringBitmap.bitmapOf(7)), RoaringBitmap.bitmapOf(7));

    Map<DeletionVector, RoaringBitmap> read = new HashMap<>();
    VectorFetch.readAll(
        table,
        written.keySet(),
        threeFiles,
        (vector, positions) -> {
          assertThat(requests.get() - read.size() / 2).as("files held").isLessThanOrEqualTo(3);
          read.put(vector, positions);
        });
    assertThat(read).isEqualTo(written);
    assertThat(requests).hasValue(30);
  }

  @Test
  void theProtocolsExamplesDecode() {
    assertThat(
            DeletionVectors.location(
                Location.parse("s3://mytable"),
                new DeletionVector("u", "ab^-aqEH.-t@S}K{vb[*k^", 4, 40, 6)))
        .contains(
            Location.parse(
                "s3://mytable/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin"));
    assertThat(
            DeletionVectors.read(
                    TableRef.of("/t"),
                    new DeletionVector(
                        "i", "wi5b=000010000siXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", null, 40, 6))
                .toArray())
        .containsExactly(3, 4, 7, 11, 18, 29);
  }

  @Test
  void anyDamagedByteIsAnErrorThatNamesTheFile() throws IOException {
    TableRef table = TableRef.of(dir.toString());
    DeletionVector vector;
    try (DeletionVectorWriter writer = new DeletionVectorWriter(table)) {
      vector = writer.write(RoaringBitmap.bitmapOf(1, 5, 70_000));
    }
    Path file = Path.of(DeletionVectors.location(table.root(), vector).orElseThrow().path());
    byte[] whole = Files.readAllBytes(file);
    for (int i = 1; i < whole.length; i++) {
      byte[] damaged = whole.clone();
      damaged[i] ^= 4;
      Files.write(file, damaged);
      assertThatThrownBy(() -> DeletionVectors.read(table, vector))
          .isInstanceOf(DeltaException.class)
          .hasMessageContaining(file.toString());
    }
  }
}
