package dev.flinkdelta.catalogs.internal.unity;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.FileSystemBackend;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import java.io.IOException;
import java.util.List;

/** Commits to a folder that is about to get a name, with credentials vended for its path. */
record UnnamedBackend(UnityClient client) implements VendingBackend {
  @Override
  public List<DeltaStorageCredential> vend(Location root) throws IOException {
    return VendingBackend.widest(
        client, access -> client.vending.getTemporaryPathCredentials(root.toUri(), access));
  }

  @Override
  public CommitOutcome commit(TableRef table, long version, List<Action> actions) {
    return FileSystemBackend.INSTANCE.commit(table, version, actions);
  }
}
