package dev.flinkdelta.format.internal.read;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

/** Random files from parquet-java, in every type, nesting, encoding and codec. */
class ForeignFilesPropertyTest {
  private static final int SEEDS = Integer.getInteger("seeds", 24);
  private static final List<CompressionCodecName> CODECS =
      Stream.of("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4_RAW")
          .map(CompressionCodecName::valueOf)
          .toList();

  private record Written(Path file, StructType schema, List<List<?>> rows) {
    FileRead read(Predicate filter) throws IOException {
      return Rows.file(Rows.plan(Rows.table(schema), filter), file);
    }

    List<String> shown(IntStream positions) {
      return positions.mapToObj(rows::get).map(Rows::show).toList();
    }
  }

  @Test
  void everyValueIsReadExactly(@TempDir Path dir) throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed);
      Written written =
          write(dir.resolve("f" + seed), seed % 2 == 0 ? flat(random) : nested(random), random);

      assertThat(Rows.shown(written.read(Predicate.TRUE)))
          .as("seed %d", seed)
          .isEqualTo(written.shown(IntStream.range(0, written.rows.size())));
    }
  }

  @Test
  void splitsResumesAndBitmapsGiveExactlyTheirRows(@TempDir Path dir) throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed * 31L);
      Written written = write(dir.resolve("f" + seed), nested(random), random);
      int count = written.rows.size();
      RoaringBitmap deleted = runs(random, count);
      RoaringBitmap only = runs(random, count);
      int resume = random.nextInt(count / 2 + 1);
      long size = Files.size(written.file);
      long step = size / (1 + random.nextInt(4)) + 1;

      List<String> read = new ArrayList<>();
      for (long start = 0; start < size; start += step) {
        FileRead split = written.read(Predicate.TRUE).range(start, start + step);
        read.addAll(Rows.shown(split.without(deleted).only(only).resumeAt(resume)));
      }

      IntStream expected =
          IntStream.range(resume, count).filter(p -> only.contains(p) && !deleted.contains(p));
      assertThat(read).as("seed %d", seed).isEqualTo(written.shown(expected));
    }
  }

  @Test
  void skippingNeverLosesAMatchingRow(@TempDir Path dir) throws IOException {
    ReadCounters counters = new ReadCounters();
    for (int seed = 0; seed < SEEDS / 2; seed++) {
      Random random = new Random(seed * 17L);
      Written written = write(dir.resolve("f" + seed), flat(random), random);
      for (int query = 0; query < 12; query++) {
        Predicate filter = predicate(written, random, 2);

        Map<Integer, List<?>> read = Rows.read(written.read(filter).counters(counters));

        int[] matching =
            IntStream.range(0, written.rows.size())
                .filter(position -> matches(filter, written.rows.get(position)))
                .toArray();
        assertThat(IntStream.of(matching).mapToObj(p -> Rows.show(read.get(p))).toList())
            .as("seed %d, %s", seed, filter)
            .isEqualTo(written.shown(IntStream.of(matching)));
      }
    }
    assertThat(counters.rowGroupsSkipped()).isPositive();
    assertThat(counters.pagesSkipped()).isPositive();
  }

  private static List<ForeignColumn> flat(Random random) {
    return IntStream.range(0, ForeignColumn.LEAF_KINDS)
        .mapToObj(kind -> ForeignColumn.leaf(kind, random))
        .toList();
  }

  private static List<ForeignColumn> nested(Random random) {
    return IntStream.range(0, 5).mapToObj(i -> ForeignColumn.random(random, 3)).toList();
  }

  private static Written write(Path file, List<ForeignColumn> columns, Random random)
      throws IOException {
    ForeignColumn root = ForeignColumn.struct(columns, random);
    List<List<?>> rows = new ArrayList<>();
    boolean large = random.nextInt(6) == 0;
    Rows.write(
        file,
        root.form().substring(root.form().indexOf('{') + 1, root.form().length() - 1),
        large ? 2500 : 1 + random.nextInt(500),
        options ->
            options
                .withWriterVersion(WriterVersion.values()[random.nextInt(2)])
                .withCompressionCodec(CODECS.get(random.nextInt(CODECS.size())))
                .withDictionaryEncoding(random.nextBoolean())
                .withDictionaryPageSize(random.nextBoolean() ? 200 : 100_000)
                .withByteStreamSplitEncoding(random.nextInt(3) == 0)
                .withMinRowCountForPageSizeCheck(1)
                .withPageRowCountLimit(large ? 300 + random.nextInt(3000) : 10 + random.nextInt(90))
                .withRowGroupRowCountLimit(large ? 10_000 : 100 + random.nextInt(300)),
        (row, position) -> rows.add((List<?>) root.filler().add(row, "", random)));
    return new Written(file, (StructType) root.type(), rows);
  }

  private static RoaringBitmap runs(Random random, int count) {
    RoaringBitmap positions = new RoaringBitmap();
    int longest = 1 + random.nextInt(count);
    for (long at = random.nextInt(longest); at < count; at += random.nextInt(longest)) {
      long end = at + 1 + random.nextInt(longest);
      positions.add(at, end);
      at = end;
    }
    return positions;
  }

  private static Predicate predicate(Written written, Random random, int depth) {
    if (depth > 0 && random.nextInt(3) == 0) {
      List<Predicate> terms =
          List.of(predicate(written, random, depth - 1), predicate(written, random, depth - 1));
      return random.nextBoolean() ? Predicate.and(terms) : Predicate.or(terms);
    }
    int index = random.nextInt(written.schema.size());
    ColumnPath column = ColumnPath.of("c" + index);
    Object value = written.rows.get(random.nextInt(written.rows.size())).get(index);
    Object other = written.rows.get(random.nextInt(written.rows.size())).get(index);
    if (value == null) {
      return random.nextBoolean() ? new Predicate.IsNull(column) : new Predicate.IsNotNull(column);
    } else if (other != null && random.nextInt(5) == 0) {
      return new Predicate.In(column, List.of(value, other));
    } else if (value instanceof String text && !text.isEmpty() && random.nextBoolean()) {
      return new Predicate.StartsWith(column, text.substring(0, 1));
    }
    return new Predicate.Compare(column, Predicate.Op.values()[random.nextInt(6)], value);
  }

  private static boolean matches(Predicate predicate, List<?> row) {
    if (predicate instanceof Predicate.And and) {
      return and.terms().stream().allMatch(term -> matches(term, row));
    } else if (predicate instanceof Predicate.Or or) {
      return or.terms().stream().anyMatch(term -> matches(term, row));
    }
    String column = ((Predicate.Leaf) predicate).column().toString();
    Object value = row.get(Integer.parseInt(column.substring(1)));
    if (value == null) {
      return predicate instanceof Predicate.IsNull;
    } else if (predicate instanceof Predicate.Compare compare) {
      return Values.isNaN(value) || Values.isNaN(compare.value())
          ? compare.op() == Predicate.Op.NE
          : compare.op().holds(Values.compare(value, compare.value()));
    } else if (predicate instanceof Predicate.In in) {
      return in.values().stream().anyMatch(literal -> Values.compare(value, literal) == 0);
    } else if (predicate instanceof Predicate.StartsWith startsWith) {
      return ((String) value).startsWith(startsWith.prefix());
    }
    return predicate instanceof Predicate.IsNotNull;
  }
}
