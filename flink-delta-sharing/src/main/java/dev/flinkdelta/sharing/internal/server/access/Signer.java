package dev.flinkdelta.sharing.internal.server.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.sharing.internal.server.http.ApiException;
import dev.flinkdelta.sharing.internal.server.http.Parameters;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/**
 * Signs file URLs, page tokens and refresh tokens, so that the server can verify them when they
 * come back without having stored them.
 */
public final class Signer {
  private static final int KEY_BYTES = 32;

  private final byte[] key;
  private final Clock clock;

  /** Takes the key from a file, or generates a random one that lasts as long as this process. */
  public Signer(@Nullable Path keyFile, Clock clock) {
    this.clock = clock;
    if (keyFile == null) {
      key = new byte[KEY_BYTES];
      new SecureRandom().nextBytes(key);
      return;
    }
    try {
      key = Files.readAllBytes(keyFile);
    } catch (IOException e) {
      throw new DeltaException("Cannot read the 'signingKeyFile': " + e + ".", e);
    }
    if (key.length < KEY_BYTES) {
      throw new DeltaException(
          "The signing key in " + keyFile + " is too short. Make one with 'openssl rand -hex 32'.");
    }
  }

  /** Returns a signer whose signatures hold only for one bearer token and one purpose. */
  public Mac mac(Recipient recipient, String purpose, String subject) {
    return Hashes.hmac(Hashes.derive(key, recipient.tokenHash(), purpose, subject));
  }

  /**
   * Returns a maker and checker of tokens that are valid for only this recipient, parameter and
   * subject.
   */
  public SignedTokens tokens(Recipient recipient, String parameter, String subject, Duration life) {
    return new SignedTokens(mac(recipient, parameter, subject), parameter, life, clock);
  }

  /** Packs numbers into a signed token, which a client can send back but cannot alter. */
  public record SignedTokens(Mac mac, String parameter, Duration life, Clock clock) {
    public String seal(long... numbers) {
      String text =
          LongStream.concat(LongStream.of(numbers), LongStream.of(clock.millis() + life.toMillis()))
              .mapToObj(number -> Long.toString(number, Character.MAX_RADIX) + "_")
              .collect(Collectors.joining());
      return text + sign(text);
    }

    /** Returns the numbers in a request's token, or none if it has no token. */
    public List<Long> open(Parameters request) {
      String token = request.text(parameter);
      if (token == null) {
        return List.of();
      }
      String text = token.substring(0, token.lastIndexOf('_') + 1);
      if (!Hashes.same(token, text + sign(text))) {
        throw ApiException.invalid(
            "The '"
                + parameter
                + "' is not from an answer to this request. Start again without it.");
      }
      List<Long> numbers =
          Pattern.compile("_")
              .splitAsStream(text)
              .map(number -> Long.valueOf(number, Character.MAX_RADIX))
              .toList();
      if (clock.millis() >= numbers.get(numbers.size() - 1)) {
        throw ApiException.invalid("The '" + parameter + "' has expired. Start again without it.");
      }
      return numbers.subList(0, numbers.size() - 1);
    }

    private String sign(String text) {
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)), 0, 16);
    }
  }
}
