package dev.flinkdelta.sharing.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Random;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProfileTest {
  private static final String PLAIN =
      """
      {"shareCredentialsVersion": 1, "endpoint": "https://host/share/", "bearerToken": "hush",
       "expirationTime": "2021-11-12T00:12:29.0Z"}
      """;

  @TempDir Path dir;

  private Profile read(byte[] bytes) throws IOException {
    return Profile.read(TableRef.of(Files.write(dir.resolve("p.share"), bytes).toString()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileSavedOnWindowsIsRead(String charset) throws IOException {
    String saved = "\ufeff" + PLAIN.replace("\n", "\r\n").replace("hush", " hush ");
    assertThat(read(saved.getBytes(Charset.forName(charset))))
        .isEqualTo(
            new Profile(
                URI.create("https://host/share"), "hush", Instant.parse("2021-11-12T00:12:29Z")))
        .hasToString("https://host/share");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          "hush"      | hush                                   | not one JSON object, at line 1
          Z"}         | Z"} {"bearerToken": "hush"}            | not one JSON object, at line 2
          "endpoint"  | "bearerToken"                          | not one JSON object
          bearerToken | token                                  | no 'bearerToken'
          hush        | hush\\nX-Other: 1                      | a character that no token has
          https://    | https://me:hush@                       | 'endpoint' is not like
          https://    | file:///                               | 'endpoint' is not like
          share/      | share?hush                             | 'endpoint' is not like
          : 1,        | : 3,                                   | is not 1 or 2
          : 1,        | : 2, "type": "oauth_client_credentials", | 'type' is not supported
          """)
  void aBadFileIsRefusedWithoutItsContents(String from, String to, String cause) {
    Throwable failure = catchThrowable(() -> read(PLAIN.replace(from, to).getBytes(UTF_8)));
    assertThat(failure).hasMessageContainingAll("p.share", cause).hasNoCause();
    assertThat(failure.getMessage()).doesNotContain("hush");
  }

  @Test
  void noDamageToAFileLetsItsTokenOut() throws IOException {
    Random random = new Random(8);
    int refused = 0;
    for (int i = 0; i < 300; i++) {
      byte[] bytes = PLAIN.getBytes(UTF_8);
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      try {
        assertThat(read(bytes).toString()).doesNotContain("hush");
      } catch (DeltaException e) {
        refused++;
        assertThat(ExceptionUtils.stringifyException(e)).contains("p.share").doesNotContain("hush");
      }
    }
    assertThat(refused).isGreaterThan(100);
  }

  @Test
  void aMissingEmptyOrHugeFileIsRefused() {
    assertThatThrownBy(() -> Profile.read(TableRef.of(dir + "/none")))
        .hasMessageContaining("no profile file");
    assertThatThrownBy(() -> read(new byte[0])).hasMessageContaining("not one JSON object");
    assertThatThrownBy(() -> read(new byte[2 << 20])).hasMessageContaining("larger than 1 MB");
  }
}
