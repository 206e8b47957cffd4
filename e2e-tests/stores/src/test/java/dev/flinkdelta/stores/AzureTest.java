package dev.flinkdelta.stores;

import dev.flinkdelta.core.internal.log.TableRef;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AzureTest extends StoreContract {
  private static Azurite azurite;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    azurite = new Azurite(folder, Certificate.create(folder));
  }

  @AfterAll
  static void stop() {
    System.clearProperty("javax.net.ssl.trustStore");
    System.clearProperty("javax.net.ssl.trustStorePassword");
    azurite.close();
  }

  @Override
  Store store() {
    return azurite;
  }

  @Test
  void aSasTokenIsEnough() {
    assertUsable(TableRef.of(azurite.root() + "/sas", azurite.options(azurite.sasCredentials())));
  }

  @Test
  void oauthClientCredentialsAreEnough() throws IOException {
    try (TokenIssuer issuer = new TokenIssuer()) {
      assertUsable(TableRef.of(azurite.root() + "/oauth", azurite.options(issuer.credentials())));
    }
  }
}
