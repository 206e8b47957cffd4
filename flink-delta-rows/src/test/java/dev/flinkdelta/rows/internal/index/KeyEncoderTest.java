package dev.flinkdelta.rows.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.FloatType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Test;

class KeyEncoderTest {
  @Test
  void bytesCompareAsTheValuesDo() {
    checkOrder(new BigIntType(), random -> random.nextLong() >> random.nextInt(64));
    checkOrder(new IntType(), Random::nextInt);
    checkOrder(new DoubleType(), random -> Double.longBitsToDouble(random.nextLong()));
    checkOrder(new FloatType(), random -> Float.intBitsToFloat(random.nextInt()));
    checkOrder(
        new DecimalType(38, 4),
        random -> decimal(new BigInteger(120, random).subtract(new BigInteger(120, random)), 38));
    checkOrder(
        new TimestampType(6),
        random -> TimestampData.fromEpochMillis(random.nextInt(9) - 4, 1000 * random.nextInt(999)));
    checkOrder(
        VarCharType.STRING_TYPE,
        random ->
            StringData.fromBytes(
                Character.toString(0xE000 + random.nextInt(0x4000)).getBytes(UTF_8)));
  }

  @Test
  void valuesThatTheTableStoresAlikeAreOneKey() {
    assertThat(encode(new IntType(), -7)).isEqualTo(encode(new BigIntType(), -7L));
    assertThat(encode(new DoubleType(), -0.0)).isEqualTo(encode(new FloatType(), 0f));
    assertThat(encode(new DecimalType(10, 4), decimal(BigInteger.valueOf(-12), 10)))
        .isEqualTo(encode(new DecimalType(30, 4), decimal(BigInteger.valueOf(-12), 30)));
    assertThat(encode(new TimestampType(9), TimestampData.fromEpochMillis(-1, 1_999)))
        .isEqualTo(encode(new TimestampType(6), TimestampData.fromEpochMillis(-1, 1_000)));
  }

  @Test
  void compositeKeysDoNotRunTogether() {
    KeyEncoder encoder =
        new KeyEncoder(
            List.of(
                new KeyEncoder.Column("a", 0, VarCharType.STRING_TYPE),
                new KeyEncoder.Column("b", 1, VarCharType.STRING_TYPE)),
            null);
    List<String> parts = List.of("", "a", "aa", "\0", "\0\0\0\0\0\0\0\0", "a\0\0\0\0\0\0\0\1");
    Set<BigInteger> seen = new HashSet<>();
    WordBuffer key = new WordBuffer();
    for (String a : parts) {
      for (String b : parts) {
        encoder.encodeKey(
            GenericRowData.of(StringData.fromString(a), StringData.fromString(b)), key);
        assertThat(seen.add(new BigInteger(1, key.toByteArray()).setBit(8 * key.length())))
            .isTrue();
      }
    }
  }

  @Test
  void theHashThatFileTagsRestOnNeverChanges() {
    WordBuffer key = new WordBuffer();
    key.append(new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, 0, 12);
    key.set(new byte[] {1, 2, 3, 4, 5, 6, 7, 8, 9}, 0, 9);
    assertThat(key.hash()).isEqualTo(0x2D1CF3B2B690538EL);
  }

  private static DecimalData decimal(BigInteger unscaled, int precision) {
    return DecimalData.fromBigDecimal(new BigDecimal(unscaled, 4), precision, 4);
  }

  private static <T extends Comparable<T>> void checkOrder(
      LogicalType type, Function<Random, T> values) {
    Random random = new Random(11);
    List<T> sorted = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      sorted.add(values.apply(random));
    }
    sorted.sort(Comparator.naturalOrder());
    for (int i = 1; i < sorted.size(); i++) {
      int bytes =
          Arrays.compareUnsigned(encode(type, sorted.get(i - 1)), encode(type, sorted.get(i)));
      assertThat(Integer.signum(bytes))
          .as("%s and %s", sorted.get(i - 1), sorted.get(i))
          .isEqualTo(Integer.signum(sorted.get(i - 1).compareTo(sorted.get(i))));
    }
  }

  private static byte[] encode(LogicalType type, Object value) {
    WordBuffer key = new WordBuffer();
    new KeyEncoder(List.of(new KeyEncoder.Column("k", 0, type)), null)
        .encodeKey(GenericRowData.of(value), key);
    return key.toByteArray();
  }
}
