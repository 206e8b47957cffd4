package dev.flinkdelta.catalogs.internal.unity;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.log.UpkeepKind;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import java.io.IOException;
import java.util.List;

/** Reads a managed table without the feature catalogManaged, which only its platform may write. */
record ReadOnlyBackend(UnityTable named) implements VendingBackend {
  @Override
  public UnityClient client() {
    return named.client();
  }

  @Override
  public List<DeltaStorageCredential> vend(Location root) throws IOException {
    return named.credentials();
  }

  @Override
  public boolean permits(UpkeepKind maintenance) {
    return false;
  }

  @Override
  public CommitOutcome commit(TableRef table, long version, List<Action> actions) {
    throw new DeltaException(
        "Cannot write to %s: it is a managed table whose commits do not go through the catalog. Have its owner set 'delta.feature.catalogManaged' = 'supported'."
            .formatted(named));
  }
}
