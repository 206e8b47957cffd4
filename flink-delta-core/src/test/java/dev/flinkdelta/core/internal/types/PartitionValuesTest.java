package dev.flinkdelta.core.internal.types;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.storage.Location;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionValuesTest {
  @Test
  void textFromTheLogBecomesTypedValues() {
    ZoneId zone = ZoneOffset.UTC;
    assertThat(PartitionValues.parse(PrimitiveType.DATE, "2024-02-29", zone)).isEqualTo(19782);
    assertThat(PartitionValues.parse(PrimitiveType.BOOLEAN, "true", zone)).isEqualTo(true);
    assertThat(PartitionValues.parse(new DecimalType(5, 3), "2.500", zone))
        .isEqualTo(new BigDecimal("2.500"));
    assertThat(PartitionValues.parse(PrimitiveType.STRING, null, zone)).isNull();
    assertThat(PartitionValues.parse(PrimitiveType.STRING, "", zone)).isNull();
    assertThatThrownBy(() -> PartitionValues.parse(PrimitiveType.DATE, "2023-02-29", zone))
        .hasMessageContaining("'2023-02-29' is not a value of type DATE");
  }

  @Test
  void aValueIsEscapedOnceForItsFolderAndAgainForTheLog() {
    String folder = PartitionValues.folder("p", "a b/c:d%+");
    assertThat(folder).isEqualTo("p=a b%2Fc%3Ad%25+");
    assertThat(Location.escape(folder + "/f")).isEqualTo("p=a%20b%252Fc%253Ad%2525+/f");
  }

  @Test
  void anyValueStaysOneFolderBelowTheRoot() {
    Random random = new Random(3);
    Location root = Location.parse("s3://bucket/t a%20b/");
    for (int i = 0; i < 2000; i++) {
      String value =
          random
              .ints(1 + random.nextInt(6), 0, 200)
              .mapToObj(c -> c < 150 ? Character.toString(c) : c < 190 ? "/.." : "😀")
              .collect(Collectors.joining());
      String folder = PartitionValues.folder("p", value);
      Location file = root.resolve(Location.escape(folder + "/f"));
      assertThat(file)
          .isEqualTo(root.child(folder).child("f"))
          .isEqualTo(root.resolve(file.toUri()));
      assertThat(Location.unescape(folder)).isEqualTo("p=" + value);
      assertThat(file.parent().parent()).isEqualTo(root);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-03-10 09:00",
        "2024-03-10 09:00:00.000",
        "2024-03-10T01:00:00Z",
        "2024-03-10T03:00:00+02:00",
        "2024-3-10 01:00:00 UTC"
      })
  void anInstantIsStoredInUtc(String typed) {
    Object micros = Values.parse(PrimitiveType.TIMESTAMP, typed, ZoneId.of("Asia/Shanghai"));
    assertThat(micros).isEqualTo(1710032400000000L);
    assertThat(PartitionValues.format(PrimitiveType.TIMESTAMP, micros))
        .isEqualTo("2024-03-10T01:00:00.000000Z");
  }

  @Test
  void aPasswordInAPathIsRefusedWithoutBeingRepeated() {
    assertThatThrownBy(() -> Location.parse("s3://key:se/cret@bucket/t"))
        .hasMessageContaining("fs.*")
        .hasMessageNotContaining("cret@");
    assertThat(Location.parse("hdfs://host:8020/a@b").authority()).isEqualTo("host:8020");
  }
}
