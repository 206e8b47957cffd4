package dev.flinkdelta.sink.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.testing.FaultyStorage.Call;
import dev.flinkdelta.core.testing.InMemoryCatalog;
import dev.flinkdelta.sink.testing.Table;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The same stories, on a table whose commits a catalog ratifies. */
class RatifiedCommitStoriesTest extends CommitStoriesTest {
  private static final int LONGEST_TIMEOUT_SECONDS = 32;
  private static final Map<String, String> MANAGED =
      Map.of(
          "delta.checkpointInterval", "9999",
          "delta.feature.catalogManaged", "supported",
          "delta.enableInCommitTimestamps", "true");

  @Override
  Table create(String path) {
    return new Table(path, InMemoryCatalog.reserve(path).backend())
        .create(SCHEMA, List.of(), MANAGED);
  }

  @Override
  Call writeOfACommit() {
    return Call.PUT;
  }

  @Override
  void dropAndCreateAgain() throws IOException {
    ((InMemoryCatalog) table.backend()).drop();
    table.drop();
    table = create(table.path());
  }

  @Override
  String refusalAfterDrop() {
    return "was dropped from its catalog";
  }

  /**
   * The timeout that ends the stall also bounds each sound step, which a slow machine may overrun.
   * So the story starts over with a longer one. A stall that fails the commit does so with them
   * all.
   */
  @Test
  void aStoreThatStallsWhileTheCommitIsPublishedDoesNotHoldUpTheJob() throws IOException {
    String parent = table.path();
    for (int seconds = 1; ; seconds *= 2) {
      table = create(parent + "/" + seconds);
      Run run =
          new Run(
              table, Run.start(table).write(1).barrier(), "sink.commit.timeout", seconds + " s");
      stall(Call.PUT_IF_ABSENT);
      try {
        run.commit();
        break;
      } catch (DeltaException e) {
        if (seconds == LONGEST_TIMEOUT_SECONDS
            || !e.getMessage().contains("did not answer within")) {
          throw e;
        }
        answerAgain();
      }
    }

    assertThat(Run.rows(table)).containsExactly(1);
  }
}
