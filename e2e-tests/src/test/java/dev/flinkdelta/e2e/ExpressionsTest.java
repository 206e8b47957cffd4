package dev.flinkdelta.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.sql.SparkExpression;
import dev.flinkdelta.core.internal.types.DataType;
import dev.flinkdelta.core.internal.types.DecimalType;
import dev.flinkdelta.core.internal.types.PrimitiveType;
import dev.flinkdelta.core.internal.types.StructField;
import dev.flinkdelta.core.internal.types.StructType;
import dev.flinkdelta.core.internal.types.Values;
import dev.flinkdelta.e2e.harness.Spark;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Constraints and generated columns must give here what they give in Spark. */
class ExpressionsTest {
  private static final StructType SCHEMA =
      StructType.of(
          field("i", PrimitiveType.INTEGER),
          field("f", PrimitiveType.DOUBLE),
          field("d", new DecimalType(12, 3)),
          field("s", PrimitiveType.STRING),
          field("t", PrimitiveType.TIMESTAMP));
  private static final ZoneId ZONE = ZoneId.of("America/New_York");
  private static final List<List<String>> ROWS =
      List.of(
          List.of("7", "2.5", "10.125", " Ab_😀c ", "2024-11-03T06:30:15.123400Z"),
          List.of("-3", "NaN", "-0.005", "", "1969-12-31T23:59:59.999999Z"),
          List.of("2", "-0.0", "99999.999", "a%b", "2021-01-03T03:00:00Z"),
          Arrays.asList(null, null, null, null, null));
  private static final List<String> EXPRESSIONS =
      """
      i + 1L * -2 ; i / 2 ; i % 2 ; - i ; abs(i) ; i * 1.5 ; i + f ; i * 1.1F ; 1e2 + i
      d + i ; d * d ; d / 3 ; d / i ; d % 2 ; d * d * d * d ; round(d, 2) ; round(f) ; floor(d) ; ceil(d) ; floor(f)
      f > 1 ; f = 0 ; f = f ; isnan(f) ; d >= 10.125 ; i = '7' ; i <=> NULL ; i IS NOT DISTINCT FROM 2
      i IN (2, NULL) ; i NOT IN (7, 8.5) ; i BETWEEN -3 AND 2 ; NOT i > 0 OR s IS NULL ; i > 0 AND NULL ; (i > 0) IS NOT TRUE
      CASE WHEN i > 2 THEN d WHEN i > 0 THEN 1 END ; CASE i WHEN 7 THEN 'x' ELSE s END ; if(i > 0, 1, 2.5)
      coalesce(NULL, i, 9) ; nullif(i, 2) ; greatest(i, 3, NULL) ; least(s, 'b')
      concat_ws('-', s, i, NULL) ; lpad(s, 4, 'xy') ; rpad(i, 12, '0') ; regexp_replace(s, '[a-c]+', '_')
      length(s) ; upper(s) ; trim(s) ; rtrim(s) ; s || i ; substring(s, 2, 4) ; substr(s, -3) ; substring(s, -20, 15) ; left(s, 5)
      replace(s, 'b', 'XX') ; contains(s, '_') ; s LIKE '%b\\_%c_' ; s LIKE 'a\\%b' ; s ILIKE '%AB%' ; s LIKE '' ; s RLIKE '^a.b$' ; s < 'a' ; 'a\\tb' 'c\\u00e9'
      year(t) ; quarter(t) ; month(t) ; weekofyear(t) ; day(t) ; dayofweek(t) ; dayofyear(t) ; hour(t) ; minute(t) ; second(t)
      CAST(t AS DATE) ; to_date(t) ; date_add(t, i) ; datediff(t, '2020-01-01') ; t > '2021-01-02 22:00:00' ; t >= DATE '2021-01-03'
      date_format(t, 'yyyy-MM-dd-HH') ; date_trunc('HOUR', t) = t ; date_trunc('day', t) ; date_trunc('MONTH', t) ; trunc(t, 'week') ; CAST(t AS TIMESTAMP_NTZ)
      CAST(d AS BIGINT) ; CAST(i AS DECIMAL(5, 2)) ; CAST(i AS BOOLEAN) ; CAST(' 12 ' AS INT) ; i::double
      """
          .lines()
          .flatMap(line -> Stream.of(line.split(" ; ")))
          .toList();

  private static StructField field(String name, DataType type) {
    return new StructField(name, type, true);
  }

  @Test
  void everyExpressionGivesSparksValue() {
    String columns =
        IntStream.range(0, EXPRESSIONS.size())
            .mapToObj(e -> "CAST((" + EXPRESSIONS.get(e) + ") AS STRING) AS c" + e)
            .collect(Collectors.joining(", "));
    for (List<String> row : ROWS) {
      List<String> literals =
          row.stream().map(text -> text == null ? "NULL" : "'" + text + "'").toList();
      String input =
          "SELECT CAST(%s AS INT) i, CAST(%s AS DOUBLE) f, CAST(%s AS DECIMAL(12, 3)) d, CAST(%s AS STRING) s, CAST(%s AS TIMESTAMP) t"
              .formatted(literals.toArray());
      JsonNode theirs =
          Json.parse(
              Spark.sql(
                      "SET TIME ZONE '" + ZONE + "'", "SELECT " + columns + " FROM (" + input + ")")
                  .get(0));
      Map<String, Object> expected = new LinkedHashMap<>();
      Map<String, Object> actual = new LinkedHashMap<>();
      for (int e = 0; e < EXPRESSIONS.size(); e++) {
        expected.put(EXPRESSIONS.get(e), Json.text(theirs, "c" + e));
        actual.put(EXPRESSIONS.get(e), evaluate(EXPRESSIONS.get(e), row));
      }
      assertThat(actual).as("for %s", row).containsAllEntriesOf(expected);
    }
  }

  private static Object evaluate(String text, List<String> row) {
    SparkExpression expression =
        SparkExpression.compile(text, SCHEMA, ZONE).castTo(PrimitiveType.STRING);
    return expression.evaluate(
        slot -> {
          int column = SCHEMA.indexOf(expression.columns().get(slot).toString());
          return row.get(column) == null
              ? null
              : Values.parse(SCHEMA.field(column).type(), row.get(column), ZONE);
        });
  }
}
