package dev.flinkdelta.catalogs.internal.unity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import io.unitycatalog.client.delta.model.DeltaStorageCredentialConfig;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CredentialCacheTest {
  private static final Location TABLE = Location.parse("s3://lake/db/t");
  private static final String KEY = "fs.s3a.bucket.lake.access.key";
  private static final long MINUTE = 60_000;

  private long now;
  private int vended;
  private boolean down;
  private final CredentialCache cache = new CredentialCache(() -> now);

  private Map<String, String> at(long minute) throws IOException {
    now = minute * MINUTE;
    return cache.get(
        TABLE,
        () -> {
          if (down) {
            throw new UnityException("down", 503, "");
          }
          vended++;
          return List.of(
              s3("s3://lake/", "wide"),
              s3("s3://lake/db/t/", "k" + vended),
              s3("s3://lake/db/t2", "other"));
        });
  }

  private DeltaStorageCredential s3(String prefix, String key) {
    return new DeltaStorageCredential()
        .prefix(prefix)
        .expirationTimeMs(now + 60 * MINUTE)
        .config(new DeltaStorageCredentialConfig().s3AccessKeyId(key).s3SecretAccessKey("hush"));
  }

  @Test
  void forThreeWeeksEachCredentialIsUsedForHalfOfItsLife() throws IOException {
    for (long minute = 0; minute < 21 * 24 * 60; minute += 10) {
      assertThat(at(minute).get(KEY)).isEqualTo("k" + (minute / 30 + 1));
    }
  }

  @Test
  void aCatalogThatIsDownDoesNoHarmUntilTheCredentialExpires() throws IOException {
    at(0);
    down = true;
    assertThat(at(59)).containsEntry(KEY, "k1");
    assertThatThrownBy(() -> at(60)).hasMessageContainingAll("s3://lake/db/t", "down");
    down = false;
    assertThat(at(60)).containsEntry(KEY, "k2");
  }

  @Test
  void aRefusedCredentialIsReplacedOnceHoweverManyReportIt() throws IOException {
    Map<String, String> first = at(0);
    cache.refused(TABLE, first);
    assertThat(at(1)).containsEntry(KEY, "k2");
    cache.refused(TABLE, first);
    assertThat(at(1)).containsEntry(KEY, "k2");
  }
}
