package dev.flinkdelta.core.internal.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.Protocol;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtocolLoweringTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      1 3 | checkConstraints | false | 1 2
      1 4 | checkConstraints | false | 1 7 appendOnly invariants changeDataFeed generatedColumns
      2 5 | columnMapping | false | 1 4
      2 5 | columnMapping | true | 1 7 appendOnly invariants checkConstraints changeDataFeed generatedColumns checkpointProtection
      3 7 deletionVectors | deletionVectors | false | 1 1
      3 7 deletionVectors columnMapping | deletionVectors | false | 2 7 columnMapping
      3 7 v2Checkpoint columnMapping timestampNtz | v2Checkpoint | true | 3 7 columnMapping timestampNtz checkpointProtection
      1 7 appendOnly invariants checkpointProtection | checkpointProtection | false | 1 2
      1 7 domainMetadata unheardOf | domainMetadata | false | 1 7 unheardOf
      """)
  void givesTheLowestFormOfWhatIsLeft(
      String before, String feature, boolean protect, String after) {
    assertThat(ProtocolLowering.without(protocol(before), feature, protect))
        .isEqualTo(protocol(after));
  }

  private static Protocol protocol(String text) {
    List<String> words = List.of(text.split(" ", -1));
    int reader = Integer.parseInt(words.get(0));
    Set<String> features = Set.copyOf(words.subList(2, words.size()));
    Set<String> forReaders = new HashSet<>(features);
    forReaders.removeIf(name -> reader < 3 || name.equals("checkpointProtection"));
    return new Protocol(reader, Integer.parseInt(words.get(1)), forReaders, features);
  }
}
