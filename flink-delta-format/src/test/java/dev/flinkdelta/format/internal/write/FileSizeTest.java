package dev.flinkdelta.format.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * On many kinds of data, our zstd files are at most 3% larger than those of parquet-java. A writer
 * learns from its first files, so where it writes several, the later half counts.
 */
class FileSizeTest {
  private static final long EPOCH_MILLIS = 1_800_000_000_000L;

  @TempDir Path folder;

  private enum Type {
    STRING("binary"),
    BIGINT("int64"),
    DOUBLE("double"),
    FLOAT("float");

    final String stored;

    Type(String stored) {
      this.stored = stored;
    }
  }

  private interface Values {
    Object next(SplittableRandom random, int row);
  }

  private enum Data {
    UUIDS(Type.STRING, 1, 1, 100_000, (random, row) -> uuid(random.nextLong())),
    TOKENS(Type.STRING, 1, 1, 100_000, (random, row) -> token(random)),
    PAYLOADS(Type.STRING, 1, 1, 60_000, FileSizeTest::payload),
    LOG_LINES(Type.STRING, 1, 1, 100_000, FileSizeTest::logLine),
    TIMES(Type.BIGINT, 1, 1, 200_000, (random, row) -> EPOCH_MILLIS + row + random.nextInt(900)),
    READINGS(Type.DOUBLE, 1, 1, 200_000, (random, row) -> 20 + random.nextGaussian()),
    WEIGHTS(Type.DOUBLE, 1, 1, 200_000, (random, row) -> random.nextGaussian()),
    EMBEDDINGS(Type.FLOAT, 1, 1, 400_000, (random, row) -> (float) random.nextGaussian() / 30),
    PRICES(Type.DOUBLE, 1, 1, 600_000, FileSizeTest::price),
    PRICES_AT_CHECKPOINTS(Type.DOUBLE, 1, 10, 30_000, FileSizeTest::price),
    WIDE_PRICES(Type.DOUBLE, 100, 1, 60_000, FileSizeTest::price),
    WIDE_AND_SPARSE(Type.BIGINT, 300, 1, 40_000, FileSizeTest::sparse),
    WIDE_CODES(Type.BIGINT, 200, 1, 40_000, (random, row) -> random.nextLong(10)),
    WORDS(
        Type.STRING,
        1,
        1,
        600_000,
        (random, row) -> "w" + (long) Math.pow(1e6, random.nextDouble())),
    DURATIONS(Type.BIGINT, 1, 6, 600_000, (random, row) -> (long) (300 * random.nextExponential())),
    SESSIONS(Type.STRING, 1, 1, 600_000, (random, row) -> uuid(row / 5)),
    TINY_FILES(Type.STRING, 5, 10, 300, (random, row) -> uuid(random.nextInt(200))),
    MILLIS_AS_MICROS(
        Type.BIGINT,
        1,
        1,
        600_000,
        (random, row) -> 1000 * (EPOCH_MILLIS + random.nextInt(86400000))),
    COORDINATES(
        Type.DOUBLE,
        1,
        1,
        600_000,
        (random, row) -> Math.round((48 + random.nextGaussian()) * 1e5) / 1e5),
    USERS_AT_CHECKPOINTS(
        Type.STRING, 1, 10, 30_000, (random, row) -> uuid(random.nextInt(200_000))),
    USER_NUMBERS_AT_CHECKPOINTS(
        Type.BIGINT, 1, 10, 30_000, (random, row) -> 7919L * random.nextInt(200_000)),
    DEVICES_AFTER_A_BACKFILL(
        Type.STRING, 1, 10, 50_000, (random, row) -> uuid(row < 25_000 ? -row : row % 10_000)),
    ERRORS_THAT_BEGIN_LATE(
        Type.STRING,
        1,
        1,
        200_000,
        (random, row) -> row < 30_000 ? null : uuid(random.nextInt(50))),
    TOKENS_THEN_PAYLOADS(
        Type.STRING,
        1,
        1,
        400_000,
        (random, row) -> row < 300_000 ? token(random) : payload(random, row)),
    HASHES_THEN_COUNTS(
        Type.BIGINT,
        1,
        10,
        300_000,
        (random, row) -> row < 800_000 ? random.nextLong() : random.nextLong(1 << 28));

    final Type type;
    final int columns;
    final int files;
    final int rowsPerFile;
    final Values values;

    Data(Type type, int columns, int files, int rowsPerFile, Values values) {
      this.type = type;
      this.columns = columns;
      this.files = files;
      this.rowsPerFile = rowsPerFile;
      this.values = values;
    }

    boolean counts(int file) {
      return file >= files / 2;
    }

    String fields(String format, String separator) {
      return IntStream.range(0, columns)
          .mapToObj(format::formatted)
          .collect(Collectors.joining(separator));
    }
  }

  private static String uuid(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  private static String token(SplittableRandom random) {
    byte[] bytes = new byte[24];
    random.nextBytes(bytes);
    return Base64.getEncoder().encodeToString(bytes);
  }

  private static double price(SplittableRandom random, int row) {
    return random.nextInt(100_000) / 100.0;
  }

  private static Object sparse(SplittableRandom random, int row) {
    return random.nextInt(20) == 0 ? random.nextLong(100) : null;
  }

  private static String payload(SplittableRandom random, int row) {
    return "{\"order\":"
        + row
        + ",\"customer\":\""
        + uuid(random.nextInt(500))
        + "\",\"total\":"
        + price(random, row)
        + ",\"gift\":"
        + random.nextBoolean()
        + "}";
  }

  private static String logLine(SplittableRandom random, int row) {
    return Instant.ofEpochMilli(EPOCH_MILLIS + 7L * row)
        + " INFO [worker-"
        + random.nextInt(16)
        + "] GET /items/"
        + random.nextInt(5000)
        + " trace="
        + HexFormat.of().toHexDigits(random.nextInt())
        + " took "
        + (int) (20 * random.nextExponential())
        + " ms";
  }

  @ParameterizedTest
  @EnumSource
  void filesAreAboutAsSmallAsParquetJavas(Data data) throws IOException {
    assertThat((double) ours(data) / theirs(data)).isLessThan(1.03);
  }

  private long ours(Data data) {
    Scribe scribe =
        Scribe.of(folder, data.fields("c%d " + data.type, ","))
            .with("delta.parquet.compression.codec", "zstd");
    SplittableRandom random = new SplittableRandom(1);
    GenericRowData row = new GenericRowData(data.columns);
    long bytes = 0;
    try (TableFileWriter writer = scribe.writer(scribe.rowType(), WriteOptions.DEFAULT)) {
      for (int file = 0; file < data.files; file++) {
        for (int i = 0; i < data.rowsPerFile; i++) {
          for (int column = 0; column < data.columns; column++) {
            Object value = data.values.next(random, file * data.rowsPerFile + i);
            row.setField(
                column, value instanceof String text ? StringData.fromString(text) : value);
          }
          writer.write(row);
        }
        long size = writer.finish().addFiles(true).stream().mapToLong(AddFile::size).sum();
        bytes += data.counts(file) ? size : 0;
      }
    }
    return bytes;
  }

  private long theirs(Data data) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m {" + data.fields("optional " + data.type.stored + " c%d;", "") + "}");
    SplittableRandom random = new SplittableRandom(1);
    long bytes = 0;
    for (int file = 0; file < data.files; file++) {
      Path path = folder.resolve("theirs-" + file);
      try (ParquetWriter<Group> writer =
          ExampleParquetWriter.builder(new LocalOutputFile(path))
              .withType(schema)
              .withCompressionCodec(CompressionCodecName.ZSTD)
              .build()) {
        for (int i = 0; i < data.rowsPerFile; i++) {
          Group row = new SimpleGroup(schema);
          for (int column = 0; column < data.columns; column++) {
            add(row, column, data.values.next(random, file * data.rowsPerFile + i));
          }
          writer.write(row);
        }
      }
      bytes += data.counts(file) ? Files.size(path) : 0;
    }
    return bytes;
  }

  private static void add(Group row, int column, Object value) {
    if (value instanceof String text) {
      row.add(column, text);
    } else if (value instanceof Long number) {
      row.add(column, number);
    } else if (value instanceof Double number) {
      row.add(column, number);
    } else if (value instanceof Float number) {
      row.add(column, number);
    }
  }
}
