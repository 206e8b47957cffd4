package dev.flinkdelta.cli.internal.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ScriptTest {
  private static final List<String> STATEMENTS =
      List.of(
          "SELECT 'a;b', 'it''s;', '--', '/*'",
          "SELECT `x;y` /* ; ' */ FROM t",
          "SELECT 1 -- don't;\n, 2",
          "SELECT * FROM t /*+ OPTIONS('a' = ';') */",
          "SELECT CASE WHEN a THEN 1 END",
          "EXECUTE STATEMENT SET BEGIN INSERT INTO a SELECT CASE WHEN x THEN 1 END; INSERT INTO b TABLE c; END");
  private static final List<String> GAPS =
      List.of(";", " ;\r\n", ";;", "; -- it's;\n", ";/* ; */", ";\r", "\n;\uFEFF");

  @Test
  void statementsComeBackHoweverTheyAreJoined() {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      List<String> expected = new ArrayList<>();
      StringBuilder text = new StringBuilder();
      for (int i = random.nextInt(6); i > 0; i--) {
        expected.add(STATEMENTS.get(random.nextInt(STATEMENTS.size())));
        text.append(expected.get(expected.size() - 1))
            .append(GAPS.get(random.nextInt(GAPS.size())));
      }
      Script script = new Script(text.toString(), "");

      assertThat(script.statements()).map(ScriptStatement::sql).isEqualTo(expected);
      assertThat(script.isComplete()).isTrue();
    }
  }

  @Test
  void linesAreCountedWithAnyEnding() {
    assertThat(new Script("A;\nB;\r\nC;\r\rD", "f.sql").statements())
        .map(ScriptStatement::place)
        .containsExactly("f.sql:1", "f.sql:2", "f.sql:3", "f.sql:5");
  }

  @Test
  void aPromptWaitsForTheEnd() {
    assertThat(List.of("SELECT 1", "SELECT ';", "SELECT 1 -- ;", "BEGIN STATEMENT SET; A;"))
        .noneMatch(text -> new Script(text, "").isComplete());
    assertThatThrownBy(() -> new Script("A;\nBEGIN STATEMENT SET; B;", "").statements())
        .hasMessageContainingAll("line 2", "no END");
  }
}
