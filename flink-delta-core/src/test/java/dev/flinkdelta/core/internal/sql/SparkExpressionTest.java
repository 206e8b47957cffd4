package dev.flinkdelta.core.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.expr.Bounds;
import dev.flinkdelta.core.testing.Logs;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The values themselves are compared with Spark's in e2e-tests. */
class SparkExpressionTest {
  private static SparkExpression condition(String text) {
    return SparkExpression.condition(text, Logs.SCHEMA, ZoneOffset.UTC);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "xxhash64(id) > 0;xxhash64() is not supported",
        "id & 1 = 0;operator &",
        "nope = 1;no column `nope`",
        "id + 1;must be BOOLEAN",
        "p = 'x;never closed",
        "id > INTERVAL '1' DAY;INTERVAL is not supported",
        "p LIKE p;must be a constant",
        "id = 1 id;'id' is not supported here"
      })
  void whatCannotBeEvaluatedExactlyIsRefusedByName(String text, String reason) {
    assertThatThrownBy(() -> condition(text))
        .isInstanceOf(DeltaException.class)
        .hasMessageContainingAll(text, reason);
  }

  @ParameterizedTest
  @ValueSource(strings = {"(", "NOT ", "- ", "id + ", "abs("})
  void deepNestingIsRefusedBeforeTheStackOverflows(String piece) {
    assertThatThrownBy(() -> condition(piece.repeat(5000) + "id"))
        .hasMessageContaining("levels deep");
  }

  @Test
  void randomTextIsParsedOrRefusedButNeverCrashes() {
    Random random = new Random(11);
    List<String> words =
        List.of(
            "id p 1 2.5 'a' NULL ( ) , + / = < NOT AND OR IS IN BETWEEN CASE WHEN THEN END CAST AS INT substr( coalesce( if( year( . ` \\"
                .split(" "));
    int parsed = 0;
    for (int i = 0; i < 5000; i++) {
      String text =
          random
              .ints(1 + random.nextInt(6), 0, words.size())
              .mapToObj(words::get)
              .collect(Collectors.joining(" "));
      try {
        SparkExpression.compile(text, Logs.SCHEMA, ZoneOffset.UTC);
        parsed++;
      } catch (DeltaException refused) {
        assertThat(refused).hasMessageContaining(text);
      }
    }
    assertThat(parsed).isGreaterThan(100);
  }

  @Test
  void skippingKeepsEveryRowThatMatches() {
    Random random = new Random(13);
    int skipped = 0;
    for (int i = 0; i < 1000; i++) {
      SparkExpression condition = condition(randomCondition(random, 3));
      for (Long id : Arrays.asList(null, 0L, 1L, 2L, 3L)) {
        if (!condition.skipping().mightMatch(column -> Bounds.exactly(id))) {
          skipped++;
          assertThat(condition.evaluate(slot -> id))
              .as("%s for %s", condition, id)
              .isNotEqualTo(true);
        }
      }
    }
    assertThat(skipped).isGreaterThan(500);
  }

  private static String randomCondition(Random random, int depth) {
    List<String> leaves =
        List.of(
            "id < 2",
            "1 >= id",
            "id <> 1",
            "id IS NULL",
            "id IN (1, NULL)",
            "id NOT BETWEEN 1 AND 2",
            "id > 1.5",
            "id % 2 = 0",
            "id = '3'");
    return switch (random.nextInt(depth == 0 ? 1 : 4)) {
      case 0 -> leaves.get(random.nextInt(leaves.size()));
      case 1 -> "NOT (" + randomCondition(random, depth - 1) + ")";
      default ->
          "("
              + randomCondition(random, depth - 1)
              + (random.nextBoolean() ? " AND " : " OR ")
              + randomCondition(random, depth - 1)
              + ")";
    };
  }
}
