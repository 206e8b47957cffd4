package dev.flinkdelta.catalogs.internal.unity;

import dev.flinkdelta.core.internal.log.LogBackend;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.ApiException;
import io.unitycatalog.client.delta.model.DeltaCredentialOperation;
import io.unitycatalog.client.delta.model.DeltaCredentialsResponse;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A backend whose table is reached with credentials that Unity Catalog vends. */
interface VendingBackend extends LogBackend {
  UnityClient client();

  /** Asks the catalog for new credentials. */
  List<DeltaStorageCredential> vend(Location root) throws IOException;

  interface CredentialRequest {
    DeltaCredentialsResponse send(DeltaCredentialOperation access) throws ApiException;
  }

  /** Asks for leave to write, and if that is refused, for leave to read. */
  static List<DeltaStorageCredential> widest(UnityClient client, CredentialRequest request)
      throws IOException {
    try {
      return client
          .call(() -> request.send(DeltaCredentialOperation.READ_WRITE))
          .getStorageCredentials();
    } catch (UnityException e) {
      if (e.status() != 400 && e.status() != 403) {
        throw e;
      }
      return client.call(() -> request.send(DeltaCredentialOperation.READ)).getStorageCredentials();
    }
  }

  @Override
  default Map<String, String> storageOptions(TableRef table) throws IOException {
    Location root = table.root();
    if (!client().settings.vendsCredentials() || !StoreOptions.areVendedFor(root)) {
      return table.fsOptions();
    }
    return StoreOptions.merge(table, client().credentials.get(root, () -> vend(root)));
  }

  @Override
  default void storageRefused(TableRef table, Map<String, String> options) {
    client().credentials.refused(table.root(), options);
  }
}
