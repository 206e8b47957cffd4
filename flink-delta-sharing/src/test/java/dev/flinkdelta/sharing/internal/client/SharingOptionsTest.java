package dev.flinkdelta.sharing.internal.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.description.HtmlFormatter;
import org.apache.flink.util.TimeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SharingOptionsTest {

  @Test
  void onlyTheSharesNameMayHoldDotsAndEveryPartStaysOneSegment() {
    SharedName name =
        SharingOptions.ofTable(Map.of("PATH", "/a#b/p.share#eu.sales.d?.t%2F")).table();
    assertThat(name.route()).isEqualTo("/shares/eu.sales/schemas/d%3F/tables/t%252F");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "t", "d.t", "s..t", "s.d.", "...d.t", "s/x.d.t", "s.d.a b"})
  void whatIsNoNameIsRefused(String text) {
    assertThatThrownBy(() -> SharedName.parse(text)).hasMessageContaining("share.schema.table");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          profil              | x                        | Did you mean 'profile'?
          startingVerison     | 1                        | Did you mean 'startingVersion'?
          mergeSchema         | true                     | Unknown option 'mergeSchema'
          path                | s.d.other                | 'table' is set twice
          responseFormat      | csv                      | 'responseFormat' cannot be 'csv'
          sharing.max-retries | -1                       | at least 0
          sharing.timeout     | 0s                       | from 1 ms
          versionAsOf         | 1                        | 'profile' is missing
          profile             | {"bearerToken": "hush"}  | the path of its file
          """)
  void aMistakeIsNamed(String key, String value, String words) {
    assertThatThrownBy(() -> SharingOptions.ofTable(Map.of("table", "s.d.t", key, value)).connect())
        .hasMessageContaining(words)
        .hasMessageNotContaining("hush");
  }

  @Test
  void theReferenceIsMadeFromTheDeclarations() throws IOException {
    StringBuilder table = new StringBuilder("| option | default | meaning |\n|---|---|---|\n");
    SharingOptions.ALL.forEach(option -> table.append(row(option)));
    assertThat(
            Files.readString(
                Path.of(System.getProperty("project.root"), "docs/sharing/shared-tables.md")))
        .contains(table + "\n");
  }

  private static String row(ConfigOption<?> option) {
    Object value = option.defaultValue();
    String text =
        value instanceof Duration time ? TimeUtils.formatWithHighestUnit(time) : "" + value;
    return "| `%s` | %s | %s |\n"
        .formatted(
            option.key(),
            value == null ? "" : "`" + text.toLowerCase(Locale.ROOT) + "`",
            new HtmlFormatter().format(option.description()));
  }
}
