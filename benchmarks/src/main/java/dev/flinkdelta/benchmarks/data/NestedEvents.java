package dev.flinkdelta.benchmarks.data;

import static dev.flinkdelta.benchmarks.data.Dataset.below;
import static dev.flinkdelta.benchmarks.data.Dataset.endsWith;
import static dev.flinkdelta.benchmarks.data.Dataset.hash;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;

/** Orders with a struct, a map, lists and nulls, as the generic rows that Flink's formats make. */
public final class NestedEvents implements Dataset {
  private static final long serialVersionUID = 1L;
  private static final StringData[] COUNTRIES = words("country_", 200);
  private static final StringData[] TAGS = words("tag_", 50);
  private static final StringData[] KEYS = words("key_", 3);
  private static final StringData[] VALUES = words("value_", 100);

  private final byte[] user = "user_00000".getBytes(UTF_8);

  private static StringData[] words(String prefix, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> StringData.fromBytes((prefix + i).getBytes(UTF_8)))
        .toArray(StringData[]::new);
  }

  @Override
  public String columns() {
    return "id BIGINT, ts TIMESTAMP_LTZ(6), buyer ROW<name STRING, country STRING, age INT>, "
        + "tags ARRAY<STRING>, attributes MAP<STRING NOT NULL, STRING>, "
        + "items ARRAY<ROW<sku BIGINT, quantity INT, price DOUBLE>>";
  }

  @Override
  public List<String> checksums() {
    return List.of(
        "COUNT(*)",
        "SUM(id)",
        "SUM(CAST(CARDINALITY(tags) AS BIGINT))",
        "MAX(ts)",
        endsWith("buyer.name", "7"),
        endsWith("buyer.country", "7"),
        "COUNT(buyer.age)",
        endsWith("tags[2]", "7"),
        endsWith("attributes['key_1']", "7"),
        "SUM(items[2].sku)",
        "SUM(CAST(items[1].quantity AS BIGINT))",
        "MAX(items[3].price)");
  }

  @Override
  public RowData map(Long index) {
    long a = hash(index);
    long b = hash(a);
    Object[] tags = new Object[below(b, 5)];
    for (int i = 0; i < tags.length; i++) {
      tags[i] = TAGS[below(hash(b + i), TAGS.length)];
    }
    Map<StringData, StringData> attributes = new LinkedHashMap<>(4);
    for (int i = 0; i <= below(b >>> 16, KEYS.length); i++) {
      attributes.put(KEYS[i], VALUES[below(hash(b + i) >>> 32, VALUES.length)]);
    }
    Object[] items = new Object[1 + below(b >>> 32, 3)];
    for (int i = 0; i < items.length; i++) {
      long c = hash(a + i + 1);
      items[i] =
          GenericRowData.of(
              (long) below(c, 50_000), 1 + (int) (c & 7), below(c >>> 32, 10_000) / 100.0);
    }
    return GenericRowData.of(
        index,
        TimestampData.fromEpochMillis(Events.START_MILLIS + index),
        GenericRowData.of(
            StringData.fromBytes(Events.withNumber(user, 5, below(a, 100_000)).clone()),
            COUNTRIES[below(a >>> 32, COUNTRIES.length)],
            (b & 7) == 0 ? null : Integer.valueOf(18 + below(a >>> 16, 60))),
        new GenericArrayData(tags),
        new GenericMapData(attributes),
        new GenericArrayData(items));
  }
}
