package dev.flinkdelta.core.internal.log;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConsumersTest {
  /** Format 1, as released. Every later release must read it. */
  private static final String STORED =
      """
      {"format":1,"tableId":"t-1","nextVersion":7,"snapshot":true,"updated":1700000000000,\
      "expirationMillis":60000,"owner":"o"}""";

  private static final ConsumerRecord RECORD =
      new ConsumerRecord(
          "a.b",
          "t-1",
          new ConsumerPosition(7, true),
          Instant.ofEpochSecond(1_700_000_000),
          Duration.ofMinutes(1),
          "o");

  @TempDir Path dir;
  private Path folder;
  private Consumers consumers;

  @BeforeEach
  void makeFolder() throws IOException {
    folder = Files.createDirectory(dir.resolve("_flink_consumers"));
    consumers = new Consumers(TableRef.of(dir.toString()));
  }

  @Test
  void storedFormatIsWrittenAndRead() {
    consumers.put(RECORD);

    assertThat(folder.resolve("a.b.json")).hasContent(STORED);
    assertThat(consumers.all()).containsExactly(RECORD);
  }

  @Test
  void recordSurvivesACrashBetweenTheDeleteAndTheRenameThatReplaceIt() throws IOException {
    Files.writeString(folder.resolve(".a.b.json.1.tmp"), STORED.replace("17000", "16000"));
    Files.writeString(folder.resolve(".a.b.json.2.tmp"), STORED);
    Files.writeString(folder.resolve(".a.b.json.3.tmp"), STORED.substring(0, 20));

    assertThat(consumers.all()).containsExactly(RECORD);
    assertThat(consumers.drop("a")).isFalse();
    assertThat(consumers.drop("a.b")).isTrue();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void everyCutOrLaterRecordIsRefusedAndCanBeDropped() throws IOException {
    List<String> damaged = new ArrayList<>();
    for (int length = 0; length < STORED.length(); length++) {
      damaged.add(STORED.substring(0, length));
    }
    damaged.add(STORED.replace("\"format\":1", "\"format\":2"));
    damaged.add(STORED.replace(":7", ":-7"));
    damaged.add(STORED.replace(":7", ":\"x\""));

    for (String text : damaged) {
      Files.writeString(folder.resolve("c.json"), text);
      assertThatThrownBy(consumers::all, "%s", text)
          .hasMessageContainingAll("'c'", dir.toString(), "sys.drop_consumer");
    }
    assertThat(consumers.drop("c")).isTrue();
    assertThat(consumers.all()).isEmpty();
  }
}
