package dev.flinkdelta.rows.internal.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyIndexTest {
  private static final KeyEncoder.Column NUMBER = new KeyEncoder.Column("n", 0, new BigIntType());
  private static final KeyEncoder.Column TEXT =
      new KeyEncoder.Column("s", 1, VarCharType.STRING_TYPE);

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"number", "text", "colliding text"})
  void behavesLikeAMapOfLists(String kind) throws IOException {
    KeyEncoder encoder = new KeyEncoder(List.of(kind.equals("number") ? NUMBER : TEXT), null);
    Random random = new Random(5);
    Map<Long, List<Long>> model = new HashMap<>();
    try (KeyIndex index = new KeyIndex(directory, encoder, location -> true)) {
      for (long step = 0; step < 40_000; step++) {
        long id = random.nextInt(3_000);
        RowKey key = key(encoder, id, "key-".repeat((int) id % 5) + id);
        if (kind.startsWith("colliding")) {
          key.hash &= 0xFFC0_0000_0000_0000L;
        }
        assertThat(locations(index, key))
            .containsExactlyInAnyOrderElementsOf(model.getOrDefault(id, List.of()));
        switch (random.nextInt(3)) {
          case 0 -> {
            index.put(key, step);
            model.put(id, new ArrayList<>(List.of(step)));
          }
          case 1 -> {
            index.add(key, step);
            model.computeIfAbsent(id, absent -> new ArrayList<>()).add(step);
          }
          default -> {
            index.remove(key);
            model.remove(id);
          }
        }
      }
      assertThat(index.size()).isEqualTo(model.size());
    }
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"number", "text", "ordered"})
  void layersBehaveLikeOneIndex(String kind) throws IOException {
    KeyEncoder encoder =
        new KeyEncoder(
            List.of(kind.equals("text") ? TEXT : NUMBER), kind.equals("ordered") ? TEXT : null);
    Random random = new Random(8);
    int answeredByTheSmallOne = 0;
    try (KeyIndex model = new KeyIndex(directory, encoder, location -> true);
        LayeredIndex index = new LayeredIndex(directory, encoder, location -> true, 20_000)) {
      KeyIndex large = index.ifEmpty();
      for (long step = 1; step < 60_000; step++) {
        long id = random.nextInt(3_000);
        RowKey key =
            key(
                encoder,
                id,
                "key-".repeat((int) id % 5) + (encoder.isOrdered() ? random.nextInt() : id));
        KeyIndex holder = index.holderOf(key);
        answeredByTheSmallOne += holder == large ? 0 : 1;
        assertThat(rows(holder, key)).isEqualTo(rows(model, key));
        assertThat(index.size()).isEqualTo(model.size());
        switch (random.nextInt(3)) {
          case 0 -> {
            index.put(key, step);
            model.put(key, step);
          }
          case 1 -> {
            index.add(key, step);
            model.add(key, step);
          }
          default -> {
            index.remove(key);
            model.remove(key);
          }
        }
      }
    }
    assertThat(answeredByTheSmallOne).isBetween(1_000, 10_000);
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({"number, 20000", "text, 20000", "number, 1000000000", "text, 1000000000"})
  void aRelocationInStepsMissesNoRowWhileKeysChange(String kind, long largeBytes)
      throws IOException {
    KeyEncoder encoder = new KeyEncoder(List.of(kind.equals("number") ? NUMBER : TEXT), null);
    Random random = new Random(9);
    Map<Long, Set<Long>> model = new HashMap<>();
    try (LayeredIndex index = new LayeredIndex(directory, encoder, location -> true, largeBytes)) {
      // In each round, all rows move to that round's block, and keep their position.
      for (long round = 1; round <= 200; round++) {
        long block = round * RowLocations.BLOCK;
        LongUnaryOperator current =
            location ->
                location == LayeredIndex.NOWHERE ? location : block + location % RowLocations.BLOCK;
        model.replaceAll(
            (id, rows) ->
                rows.stream()
                    .map(current::applyAsLong)
                    .collect(Collectors.toCollection(HashSet::new)));
        index.startRelocating(current);
        do {
          for (int change = 0; change < 30; change++) {
            long id = random.nextInt(1_500);
            RowKey key = key(encoder, id, "key" + id);
            long location = block + random.nextInt(1_000_000);
            int kindOfChange = random.nextInt(20);
            if (kindOfChange < 5) {
              index.remove(key);
              model.remove(id);
            } else if (kindOfChange == 5) {
              index.add(key, location);
              model.computeIfAbsent(id, absent -> new HashSet<>()).add(location);
            } else {
              index.put(key, location);
              model.put(id, new HashSet<>(Set.of(location)));
            }
          }
        } while (!index.relocate(round % 2 == 0 ? 400 : 40));

        Map<Long, Set<Long>> found = new HashMap<>();
        for (long id : model.keySet()) {
          RowKey key = key(encoder, id, "key" + id);
          found.put(id, new HashSet<>(locations(index.holderOf(key), key)));
        }
        assertThat(found).isEqualTo(model);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"number", "text"})
  void rowsThatACompactionMovedReachALargeIndexOnlyTogether(String kind) throws IOException {
    KeyEncoder encoder = new KeyEncoder(List.of(kind.equals("number") ? NUMBER : TEXT), null);
    LongFunction<RowKey> keyOf = id -> key(encoder, id, "key" + id);
    long[] oldest = {0};
    try (LayeredIndex index =
        new LayeredIndex(directory, encoder, location -> location >= oldest[0], 20_000)) {
      KeyIndex large = Objects.requireNonNull(index.ifEmpty());
      for (long id = 1; id <= 8_000; id++) {
        large.put(keyOf.apply(id), id);
      }
      oldest[0] = 2;

      index.add(keyOf.apply(1), 10_001);
      index.add(keyOf.apply(2), 10_002);

      assertThat(locations(index.holderOf(keyOf.apply(1)), keyOf.apply(1)))
          .containsExactly(10_001L);
      assertThat(locations(index.holderOf(keyOf.apply(2)), keyOf.apply(2)))
          .containsExactlyInAnyOrder(2L, 10_002L);
      assertThat(locations(large, keyOf.apply(2))).containsExactly(2L);

      for (long id = 3; id <= 1_001; id++) {
        index.add(keyOf.apply(id), 10_000 + id);
      }
      assertThat(locations(large, keyOf.apply(1))).containsExactly(10_001L);
      assertThat(locations(large, keyOf.apply(2))).containsExactlyInAnyOrder(2L, 10_002L);
      assertThat(index.size()).isEqualTo(8_000);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"number", "text"})
  void aLoaderKeepsEveryRowOfEveryKey(String kind) throws IOException {
    KeyEncoder encoder = new KeyEncoder(List.of(kind.equals("number") ? NUMBER : TEXT), null);
    Random random = new Random(6);
    Map<Long, List<Long>> model = new HashMap<>();
    // One key is longer than a block of the loader's file.
    LongFunction<RowKey> keyOf = id -> key(encoder, id, "k".repeat(id == 7 ? 50_000 : 3) + id);
    try (KeyIndex index = new KeyIndex(directory, encoder, location -> true);
        KeyLoader loader = new KeyLoader(directory, index, 6 * KeyLoader.KEYS_PER_BUCKET)) {
      for (long location = 0; location < 30_000; location++) {
        long id = location < 10 ? location : random.nextInt(20_000);
        loader.add(keyOf.apply(id), location);
        model.computeIfAbsent(id, absent -> new ArrayList<>()).add(location);
      }
      loader.finish();

      assertThat(index.size()).isEqualTo(model.size());
      model.forEach(
          (id, rows) ->
              assertThat(locations(index, keyOf.apply(id)))
                  .containsExactlyInAnyOrderElementsOf(rows));
    }
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void aLoaderKeepsEveryRowInAnIndexWhoseKeysWereAllRemoved() throws IOException {
    KeyEncoder encoder = new KeyEncoder(List.of(TEXT), null);
    try (KeyIndex index = new KeyIndex(directory, encoder, location -> true)) {
      for (long id = 0; id < 5_000; id++) {
        index.put(key(encoder, id, "old" + id), id);
      }
      for (long id = 0; id < 5_000; id++) {
        index.remove(key(encoder, id, "old" + id));
      }
      try (KeyLoader loader = new KeyLoader(directory, index, 1_000)) {
        for (long location = 0; location < 1_000; location++) {
          loader.add(key(encoder, 0, "new" + location / 2), location);
        }
        loader.finish();
      }
      for (long id = 0; id < 500; id++) {
        assertThat(locations(index, key(encoder, 0, "new" + id)))
            .containsExactlyInAnyOrder(2 * id, 2 * id + 1);
      }
    }
  }

  @Test
  void staysSmallWhileKeysLeaveWithTheirFiles() throws IOException {
    KeyEncoder encoder = new KeyEncoder(List.of(TEXT), null);
    long[] oldest = {0};
    try (KeyIndex index = new KeyIndex(directory, encoder, location -> location >= oldest[0])) {
      for (long id = 0; id < 100_000; id++) {
        oldest[0] = id - 100;
        index.add(key(encoder, id, "key" + id), id);
      }
      assertThat(locations(index, key(encoder, 0, "key99950"))).containsExactly(99_950L);
      assertThat(index.bytes()).isLessThan(200_000);
    }
  }

  @Test
  void comparesOrderingValuesOfAnyLength() throws IOException {
    KeyEncoder encoder = new KeyEncoder(List.of(NUMBER), TEXT);
    List<String> ascending = List.of("", "a", "a\0", "abcdefgh", "abcdefghi", "b", "é");
    try (KeyIndex index = new KeyIndex(directory, encoder, location -> true)) {
      for (int stored = 0; stored < ascending.size(); stored++) {
        index.put(key(encoder, 1, ascending.get(stored)), stored);
        for (int asked = 0; asked < ascending.size(); asked++) {
          RowKey key = key(encoder, 1, ascending.get(asked));
          assertThat(Integer.signum(index.compareOrder(index.first(key), key)))
              .isEqualTo(Integer.compare(stored, asked));
        }
      }
    }
  }

  private static RowKey key(KeyEncoder encoder, long number, String text) {
    RowKey key = new RowKey();
    encoder.encode(GenericRowData.of(number, StringData.fromString(text)), key);
    return key;
  }

  /** Returns each row's location, and how its ordering value compares. */
  private static Map<Long, Integer> rows(KeyIndex index, RowKey key) {
    Map<Long, Integer> found = new HashMap<>();
    for (long entry = index.first(key); entry != KeyIndex.NONE; entry = index.next(entry)) {
      found.put(index.location(entry), Integer.signum(index.compareOrder(entry, key)));
    }
    found.remove(LayeredIndex.NOWHERE);
    return found;
  }

  private static List<Long> locations(KeyIndex index, RowKey key) {
    List<Long> found = new ArrayList<>();
    for (long entry = index.first(key); entry != KeyIndex.NONE; entry = index.next(entry)) {
      found.add(index.location(entry));
    }
    return found;
  }
}
