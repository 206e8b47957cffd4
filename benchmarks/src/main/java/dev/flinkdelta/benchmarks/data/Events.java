package dev.flinkdelta.benchmarks.data;

import static dev.flinkdelta.benchmarks.data.Dataset.below;
import static dev.flinkdelta.benchmarks.data.Dataset.endsWith;
import static dev.flinkdelta.benchmarks.data.Dataset.hash;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.jspecify.annotations.Nullable;

/**
 * Ten columns of click events. Each is computed into a binary row, because a pool of string objects
 * would add cache misses that hide the sinks' differences.
 */
public final class Events implements Dataset {
  public static final long START_MILLIS = 1_700_000_000_000L;

  private static final long serialVersionUID = 1L;
  private static final byte[][] TYPES =
      Stream.of(
              "view", "click", "scroll", "search", "add_to_cart", "checkout", "purchase", "logout")
          .map(type -> type.getBytes(UTF_8))
          .toArray(byte[][]::new);

  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final String PAGE = "https://shop.example.com/products/item/000000";
  private static final String SESSION = "?session=0000000000000000";

  private final Text text;
  private final Keys keys;
  private final long firstEvent;
  private final byte[] user = "user_00000".getBytes(UTF_8);
  private final byte[] country = "country_000".getBytes(UTF_8);
  private final byte[] id = new byte[32];
  private final byte[] url;
  private transient @Nullable BinaryRowData row;
  private transient @Nullable BinaryRowWriter writer;

  /** How well the id and the URL compress. */
  public enum Text {
    /** The id is a number, and there are 262,144 URLs. */
    REPEATING,
    /** The id is 32 random hex digits, and each URL ends in 16 more. */
    UNIQUE
  }

  /** Gives the n-th row its id. */
  public interface Keys extends Serializable {
    long of(long index);
  }

  /** Events whose ids count from 0. */
  public Events() {
    this(Text.REPEATING);
  }

  public Events(Text text) {
    this(text, index -> index, 0);
  }

  /** Events with chosen ids, whose other columns are those of the events from some number on. */
  public Events(Keys keys, long firstEvent) {
    this(Text.REPEATING, keys, firstEvent);
  }

  public Events(Text text, Keys keys, long firstEvent) {
    this.text = text;
    this.url = (text == Text.UNIQUE ? PAGE + SESSION : PAGE).getBytes(UTF_8);
    this.keys = keys;
    this.firstEvent = firstEvent;
  }

  /** Returns the id that a key has where the text is unique. */
  public static String hexId(long key) {
    return new String(hexId(key, new byte[32]), UTF_8);
  }

  /** Returns a key's share of the second checksum. */
  public long checksumOfId(long key) {
    return text == Text.REPEATING ? key : hexId(key, id)[31] == '7' ? 1 : 0;
  }

  public static int quantity(long event) {
    return below(hash(~event), 1000);
  }

  @Override
  public String columns() {
    return (text == Text.UNIQUE ? "id STRING" : "id BIGINT")
        + ", user_name STRING, event_type STRING, ts TIMESTAMP_LTZ(6), score DOUBLE, "
        + "country STRING, url STRING, quantity INT, amount DECIMAL(12, 2), mobile BOOLEAN";
  }

  @Override
  public List<String> checksums() {
    return List.of(
        "COUNT(*)",
        text == Text.UNIQUE ? endsWith("id", "7") : "SUM(id)",
        "SUM(CAST(quantity AS BIGINT))",
        endsWith("user_name", "7"),
        endsWith("event_type", "t"),
        "MAX(ts)",
        "MAX(score)",
        endsWith("country", "7"),
        endsWith("url", "7"),
        "MAX(amount)",
        "COUNT(*) FILTER (WHERE mobile)");
  }

  @Override
  public RowData map(Long index) {
    if (row == null || writer == null) {
      row = new BinaryRowData(10);
      writer = new BinaryRowWriter(row, 128);
    }
    long event = firstEvent + index;
    long a = hash(event);
    long b = hash(a);
    long c = hash(b);
    writer.reset();
    if (text == Text.UNIQUE) {
      writer.writeBinary(0, hexId(keys.of(index), id));
      putHex(url, url.length - 16, hash(~c));
    } else {
      writer.writeLong(0, keys.of(index));
    }
    writer.writeBinary(1, withNumber(user, 5, below(a, 100_000)));
    writer.writeBinary(2, TYPES[(int) (b & 7)]);
    writer.writeTimestamp(
        3, TimestampData.fromEpochMillis(START_MILLIS + event, below(c >>> 32, 1000) * 1000), 6);
    writer.writeDouble(4, (hash(c) >>> 11) * 0x1.0p-53);
    writer.writeBinary(5, withNumber(country, 3, below(a >>> 32, 200)));
    writer.writeBinary(6, withNumber(url, PAGE.length(), 6, (int) (b >>> 46)));
    writer.writeInt(7, quantity(event));
    writer.writeLong(8, below(c, 1_000_000));
    writer.writeBoolean(9, (b & 8) != 0);
    writer.complete();
    return row;
  }

  /** Overwrites the last digits of a text. */
  static byte[] withNumber(byte[] text, int digits, int number) {
    return withNumber(text, text.length, digits, number);
  }

  private static byte[] withNumber(byte[] text, int end, int digits, int number) {
    int rest = number;
    for (int i = end - 1; i >= end - digits; i--) {
      text[i] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    return text;
  }

  private static byte[] hexId(long key, byte[] target) {
    long high = hash(key ^ 0x5555555555555555L);
    putHex(target, 0, high);
    putHex(target, 16, hash(high));
    return target;
  }

  /** Writes 16 hex digits, eight at a time, so that the generator stays faster than any sink. */
  private static void putHex(byte[] target, int at, long bits) {
    for (int half = 0; half < 2; half++) {
      long digits = (bits >>> (4 * half)) & 0x0F0F0F0F0F0F0F0FL;
      long isLetter = ((digits + 0x0606060606060606L) >>> 4) & 0x0101010101010101L;
      LONG.set(target, at + 8 * half, digits + 0x3030303030303030L + isLetter * ('a' - '0' - 10));
    }
  }
}
