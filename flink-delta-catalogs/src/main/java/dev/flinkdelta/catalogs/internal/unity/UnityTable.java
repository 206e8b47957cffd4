package dev.flinkdelta.catalogs.internal.unity;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaAssertTableUUID;
import io.unitycatalog.client.delta.model.DeltaLoadTableResponse;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import io.unitycatalog.client.delta.model.DeltaTableRequirement;
import io.unitycatalog.client.delta.model.DeltaTableUpdate;
import io.unitycatalog.client.delta.model.DeltaUpdateTableRequest;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** A table's name in the catalog, with the id that tells it from a later table of that name. */
record UnityTable(UnityClient client, String schema, String name, UUID id) implements Serializable {
  /** The catalog keeps locations as escaped URIs. */
  static Location parseLocation(String uri) {
    return Location.parse(Location.unescape(uri));
  }

  /** Returns what the catalog has, or empty if the name no longer leads to this table. */
  Optional<DeltaLoadTableResponse> load() throws IOException {
    return client
        .find(() -> client.tables.loadTable(client.catalog(), schema, name))
        .filter(found -> id.equals(found.getMetadata().getTableUuid()));
  }

  DeltaException gone() {
    return new DeltaException(
        "The table %s with the id %s is not in %s: it was dropped or renamed. Start the job again under the new name, or for a new table without its state."
            .formatted(this, id, client));
  }

  /** Returns a request that changes this table, and no other that has taken its name. */
  UnityClient.Request<DeltaLoadTableResponse> update(
      List<DeltaTableUpdate> updates, DeltaTableRequirement... more) {
    List<DeltaTableRequirement> requirements = new ArrayList<>(List.of(more));
    requirements.add(new DeltaAssertTableUUID().uuid(id));
    DeltaUpdateTableRequest request =
        new DeltaUpdateTableRequest().requirements(requirements).updates(updates);
    return () -> client.tables.updateTable(client.catalog(), schema, name, request);
  }

  List<DeltaStorageCredential> credentials() throws IOException {
    return VendingBackend.widest(
        client,
        access -> client.vending.getTableCredentials(access, client.catalog(), schema, name));
  }

  @Override
  public String toString() {
    return client.catalog() + "." + schema + "." + name;
  }
}
