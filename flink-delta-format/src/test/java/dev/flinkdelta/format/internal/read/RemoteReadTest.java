package dev.flinkdelta.format.internal.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.storage.LocalStorage;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.internal.types.ArrayType;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** What a read costs on a store where each range is a request. */
class RemoteReadTest {
  private static final int ROWS = 96_000;
  private static final int MIB = 1 << 20;
  private static final StructType SCHEMA =
      StructType.of(
          new StructField("id", PrimitiveType.LONG, true),
          new StructField("a", PrimitiveType.BINARY, true),
          new StructField("b", PrimitiveType.BINARY, true),
          new StructField("list", new ArrayType(PrimitiveType.LONG, true), true));

  @TempDir static Path folder;

  /** About 100 MB in one row group. */
  private static Path large;

  /** About 12 MB in many row groups. */
  private static Path grouped;

  private final Store store = new Store();

  @BeforeAll
  static void write() throws IOException {
    large = write("large", ROWS, 1 << 30);
    grouped = write("grouped", ROWS / 8, MIB / 2);
  }

  private static Path write(String name, int rows, long rowGroupBytes) throws IOException {
    Path file = folder.resolve(name);
    Random random = new Random(1);
    Rows.write(
        file,
        "required int64 id; required binary a; required binary b; repeated int64 list;",
        rows,
        options ->
            options
                .withDictionaryEncoding(false)
                .withRowGroupSize(rowGroupBytes)
                .withPageRowCountLimit(200),
        (row, position) -> {
          byte[] bytes = new byte[900];
          random.nextBytes(bytes);
          // Even ids in no order, so that statistics rule nothing out.
          row.append("id", 2 * (position * 7919L % rows))
              .append("a", Binary.fromConstantByteArray(bytes))
              .append("b", Binary.fromConstantByteArray(bytes, 0, random.nextInt(200)));
          random.longs(random.nextInt(6)).forEach(value -> row.append("list", value));
        });
    return file;
  }

  @Test
  void aSmallFileIsOneRequest() throws IOException {
    assertSameRows(write("small", 1000, MIB / 8), Predicate.TRUE, read -> read);
    assertThat(store.reads).hasSize(1);
  }

  @Test
  void rowGroupsAreFetchedTogetherAfterTheFooter() throws IOException {
    assertSameRows(grouped, Predicate.TRUE, read -> read);
    assertThat(store.reads).hasSize(2);
    assertThat(store.bytes()).isLessThanOrEqualTo(Files.size(grouped));
  }

  @Test
  void aLargeRowGroupIsFetchedOnceAheadOfTheReaderAndNotAllAtOnce() throws IOException {
    ReadCounters counters = new ReadCounters();
    try (DataFileReader reader = remote(large, Predicate.TRUE).counters(counters).open()) {
      assertThat(counters.bytesRead()).isBetween(32L * MIB, 65L * MIB);
      int rows = 0;
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        rows += batch.size();
      }
      assertThat(rows).isEqualTo(ROWS);
    }
    assertThat(store.bytes()).isLessThanOrEqualTo(Files.size(large));
    assertThat(store.reads).hasSizeLessThan(16);
  }

  @Test
  void filesThatAreOpenedBeforeTheirTurnShareAnEighthOfTheHeap() throws IOException {
    long budget = Runtime.getRuntime().maxMemory() / 8;
    long files = budget / (16 * MIB) + 4;
    ReadCounters counters = new ReadCounters();
    List<DataFileReader> opened = new ArrayList<>();
    try {
      while (opened.size() < files) {
        opened.add(remote(large, Predicate.TRUE).counters(counters).open());
        assertThat(counters.bytesRead()).isLessThan(budget + files * MIB);
      }
    } finally {
      for (DataFileReader reader : opened) {
        reader.close();
      }
    }
  }

  @Test
  void aFewRowsCostOnlyTheirPages() throws IOException {
    assertSameRows(large, Predicate.TRUE, read -> read.only(RoaringBitmap.bitmapOf(199, 50_000)));
    assertThat(store.bytes()).isLessThan(5L * MIB);
    assertThat(store.reads).hasSizeLessThan(10);
  }

  @Test
  void theOtherColumnsAreNotFetchedIfNoRowPassesTheFilter() throws IOException {
    assertSameRows(large, id(ROWS + 1), read -> read);
    assertThat(store.bytes()).isLessThan(2L * MIB);
    assertThat(store.reads).hasSize(2);
  }

  @Test
  void anyChoiceOfRowsReadsAsFromTheLocalDisk() throws IOException {
    for (int seed = 0; seed < 16; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      Path file = seed % 2 == 0 ? large : grouped;
      int rows = seed % 2 == 0 ? ROWS : ROWS / 8;
      RoaringBitmap only =
          RoaringBitmap.bitmapOf(random.ints(1 + random.nextInt(40), 0, rows).toArray());
      if (random.nextBoolean()) {
        only.add(rows / 3L, rows);
      }
      int resume = random.nextInt(rows / 2);
      Predicate filter =
          random.nextBoolean() ? id(2 * (only.last() * 7919L % rows)) : Predicate.TRUE;
      store.reads.clear();

      assertSameRows(file, filter, read -> read.only(only).resumeAt(resume));
      assertThat(store.reads).as("seed %d", seed).hasSizeLessThan(40);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-1000, 1000})
  void aWrongSizeInTheLogLosesNoRows(int error) throws IOException {
    FileRead read =
        Rows.plan(Rows.table(SCHEMA), Predicate.TRUE)
            .file(store.storage(), remote(grouped), Files.size(grouped) + error);
    assertThat(digest(read)).isEqualTo(digest(local(grouped, Predicate.TRUE)));
  }

  @Test
  void aRequestThatFailsAheadFailsTheRead() {
    store.failing = 2;
    assertThatThrownBy(() -> digest(remote(grouped, Predicate.TRUE)))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll("grouped", "the store is down");
  }

  private void assertSameRows(Path file, Predicate filter, UnaryOperator<FileRead> choose)
      throws IOException {
    assertThat(digest(choose.apply(remote(file, filter))))
        .isEqualTo(digest(choose.apply(local(file, filter))));
    assertThat(store.sizeRequests).hasValue(0);
  }

  private static List<Integer> digest(FileRead read) throws IOException {
    List<Integer> rows = new ArrayList<>();
    try (DataFileReader reader = read.open()) {
      for (RowBatch batch = reader.next(); batch != null; batch = reader.next()) {
        for (int i = 0; i < batch.size(); i++) {
          RowData row = batch.row(i);
          rows.add(
              Arrays.deepHashCode(
                  new Object[] {
                    row.getLong(0),
                    row.getBinary(1),
                    row.getBinary(2),
                    row.getArray(3).toLongArray()
                  }));
        }
      }
    }
    return rows;
  }

  private static Predicate id(long id) {
    return new Predicate.Compare(ColumnPath.of("id"), Predicate.Op.EQ, id);
  }

  private static FileRead local(Path file, Predicate filter) throws IOException {
    return Rows.file(Rows.plan(Rows.table(SCHEMA), filter), file);
  }

  private FileRead remote(Path file, Predicate filter) throws IOException {
    return Rows.plan(Rows.table(SCHEMA), filter)
        .file(store.storage(), remote(file), Files.size(file));
  }

  private static Location remote(Path file) {
    return Location.parse("remote://" + file);
  }

  /** The local disk, which believes the size that it is told, as S3's client does. */
  private static final class Store {
    final List<Integer> reads = new CopyOnWriteArrayList<>();
    final AtomicInteger sizeRequests = new AtomicInteger();
    volatile int failing;

    long bytes() {
      return reads.stream().mapToLong(length -> length).sum();
    }

    Storage storage() {
      return (Storage)
          Proxy.newProxyInstance(
              Storage.class.getClassLoader(),
              new Class<?>[] {Storage.class},
              (proxy, open, arguments) -> {
                ReadableFile file = new LocalStorage().open((Location) arguments[0]);
                sizeRequests.addAndGet(arguments.length == 1 ? 1 : 0);
                return new Counted(
                    this,
                    file,
                    file.location(),
                    arguments.length == 1 ? file.size() : (Long) arguments[1]);
              });
    }
  }

  private record Counted(Store store, ReadableFile file, Location location, long size)
      implements ReadableFile {
    @Override
    public void readFully(long position, byte[] target, int offset, int length) throws IOException {
      store.reads.add(length);
      if (store.reads.size() == store.failing) {
        throw new IOException("the store is down");
      }
      file.readFully(position, target, offset, length);
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
