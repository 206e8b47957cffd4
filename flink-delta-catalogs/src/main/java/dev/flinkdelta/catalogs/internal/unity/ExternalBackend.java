package dev.flinkdelta.catalogs.internal.unity;

import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.FileSystemBackend;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaAssertEtag;
import io.unitycatalog.client.delta.model.DeltaLoadTableResponse;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import io.unitycatalog.client.delta.model.DeltaTableMetadata;
import io.unitycatalog.client.delta.model.DeltaTableUpdate;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Commits to an external table, whose folder orders its commits. The catalog's copy of its columns
 * and properties follows the log.
 */
final class ExternalBackend implements VendingBackend {
  private static final long serialVersionUID = 1L;

  private final UnityTable named;

  /** What the catalog is known to have, so that a commit of rows alone costs no request. */
  private transient volatile @Nullable List<Object> copied;

  ExternalBackend(UnityTable named) {
    this.named = named;
  }

  @Override
  public UnityClient client() {
    return named.client();
  }

  @Override
  public List<DeltaStorageCredential> vend(Location root) throws IOException {
    return named.credentials();
  }

  @Override
  public CommitOutcome commit(TableRef table, long version, List<Action> actions) {
    return FileSystemBackend.INSTANCE.commit(table, version, actions);
  }

  @Override
  public void afterCommit(Snapshot committed) throws IOException {
    List<Object> definition =
        List.of(
            committed.metadata(),
            committed.protocol(),
            committed.domain(DomainMetadata.CLUSTERING));
    if (definition.equals(copied)) {
      return;
    }
    Optional<DeltaTableMetadata> stored = named.load().map(DeltaLoadTableResponse::getMetadata);
    if (stored.isPresent()) {
      // A slow writer must not put its older schema over a newer one.
      Snapshot latest = committed.log().advance(committed);
      List<DeltaTableUpdate> updates = TableUpdates.toCatchUp(stored.get(), latest);
      if (!updates.isEmpty()) {
        client().change(named.update(updates, new DeltaAssertEtag().etag(stored.get().getEtag())));
      }
    }
    copied = definition;
  }

  @Override
  public String toString() {
    return named.toString();
  }
}
