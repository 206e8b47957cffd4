package dev.flinkdelta.rows.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.files.SideData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class RowOriginsTest {
  private record Origin(int file, int position) {}

  private final Random random = new Random(8);
  private final List<RoaringBitmap> deleted = Stream.generate(RoaringBitmap::new).limit(3).toList();

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void findsTheNewRowsOfOldPositions(boolean shuffled) throws IOException {
    List<Origin> rows = rows(shuffled);
    TableRef table = TableRef.of(folder.toString());
    SideData spool = write(table, rows);

    List<Long> found = new ArrayList<>();
    RowOrigins.follow(table, spool, deleted, found::add);

    assertThat(found)
        .isNotEmpty()
        .isEqualTo(
            LongStream.range(0, rows.size())
                .filter(i -> isDeleted(rows.get((int) i)))
                .boxed()
                .toList());
    spool.discard(table);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aDamagedMapIsAnErrorAndNotOtherRows() throws IOException {
    TableRef table = TableRef.of(folder.toString());
    SideData spool = write(table, rows(true));
    try (Stream<Path> files = Files.list(folder)) {
      Path file = files.findAny().orElseThrow();
      byte[] bytes = Files.readAllBytes(file);
      bytes[2] ^= 1;
      Files.write(file, bytes);
    }
    assertThatThrownBy(() -> RowOrigins.follow(table, spool, deleted, row -> {}))
        .hasMessageContaining("is damaged");
  }

  private boolean isDeleted(Origin row) {
    return deleted.get(row.file()).contains(row.position());
  }

  private List<Origin> rows(boolean shuffled) {
    List<Origin> rows = new ArrayList<>();
    for (int file = 0; file < 3; file++) {
      for (int position = 0; position < 20_000; position++) {
        if (random.nextInt(10) > 0) {
          rows.add(new Origin(file, position));
        }
        if (random.nextInt(7) == 0) {
          deleted.get(file).add(position);
        }
      }
    }
    if (shuffled) {
      Collections.shuffle(rows, random);
    }
    return rows;
  }

  private static SideData write(TableRef table, List<Origin> rows) throws IOException {
    try (RowOrigins origins = new RowOrigins(table)) {
      for (Origin row : rows) {
        origins.add(row.file(), row.position());
      }
      return origins.finish();
    }
  }
}
