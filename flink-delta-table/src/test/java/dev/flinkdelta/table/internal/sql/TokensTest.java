package dev.flinkdelta.table.internal.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TokensTest {
  private static final String AWKWARD = "ab '\"`;-/*+\n\\.()é$@1";

  @Test
  void quotedTextComesBackWhateverItHolds() {
    Random random = new Random(1);
    for (int i = 0; i < 5_000; i++) {
      String name = awkward(random);
      String text = awkward(random);
      Tokens sql = Tokens.of("x " + SqlText.name(name) + " /* ' */ " + SqlText.string(text) + ";");
      sql.expect("X");
      assertThat(List.of(sql.name(), sql.string())).containsExactly(name, text);
      assertThat(sql.atEnd()).isTrue();
    }
  }

  @Test
  void textInAHintDoesNotCloseIt() {
    String hint = "/*+ OPTIONS('path' = '/it''s/*/b') */";

    assertThat(Lexer.tokenize(hint + " x")).map(Token::value).containsExactly(hint, "x");
  }

  @Test
  void anyTextIsCutIntoTokensThatNeverOverlap() {
    Random random = new Random(2);
    for (int i = 0; i < 20_000; i++) {
      String text = awkward(random);
      int end = 0;
      for (Token token : Lexer.tokenize(text)) {
        assertThat(token.start()).isGreaterThanOrEqualTo(end).isLessThan(token.end());
        end = token.end();
      }
      assertThat(end).isLessThanOrEqualTo(text.length());
    }
  }

  @Test
  void aKeywordEndsAnExpressionOnlyOutsideBracketsQuotesAndCase() {
    String expression = "CASE WHEN a THEN 'when' END = f(`when`, (WHEN)) -- when\n + t.when";
    Tokens sql = Tokens.of(expression + " when MATCHED");
    assertThat(sql.expression("WHEN")).isEqualTo(expression);
    assertThat(sql.accept("WHEN MATCHED")).isTrue();
  }

  @Test
  void commasInsideTypesAndCallsDoNotSeparate() {
    Tokens sql = Tokens.of("a MAP<INT, ARRAY<DECIMAL(3, 1)>>, b AS x < y, c AS f(1, 2) > 0");
    assertThat(sql.commaSeparated().stream().map(Tokens::rest))
        .containsExactly("a MAP<INT, ARRAY<DECIMAL(3, 1)>>", "b AS x < y", "c AS f(1, 2) > 0");
  }

  @Test
  void aSyntaxErrorShowsWhatWasFoundAndTheRightForm() {
    assertThatThrownBy(() -> Tokens.of("soon, please").usage("LIMIT n").integer())
        .hasMessage("Expected a whole number but found \"soon\". Use: LIMIT n");
  }

  private static String awkward(Random random) {
    StringBuilder text = new StringBuilder();
    random
        .ints(random.nextInt(12), 0, AWKWARD.length())
        .forEach(i -> text.append(AWKWARD.charAt(i)));
    return text.toString();
  }
}
