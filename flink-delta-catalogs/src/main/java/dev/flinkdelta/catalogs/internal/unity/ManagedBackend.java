package dev.flinkdelta.catalogs.internal.unity;

import static java.util.Objects.requireNonNullElse;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.log.Commit;
import dev.flinkdelta.core.internal.log.CommitOutcome;
import dev.flinkdelta.core.internal.log.RatifiedCommits;
import dev.flinkdelta.core.internal.log.RatifyingBackend;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import io.unitycatalog.client.delta.model.DeltaAddCommitUpdate;
import io.unitycatalog.client.delta.model.DeltaCommit;
import io.unitycatalog.client.delta.model.DeltaLoadTableResponse;
import io.unitycatalog.client.delta.model.DeltaSetLatestBackfilledVersionUpdate;
import io.unitycatalog.client.delta.model.DeltaStorageCredential;
import io.unitycatalog.client.delta.model.DeltaTableUpdate;
import java.io.IOException;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Commits to a managed table, whose every version after the first Unity Catalog ratifies.
 *
 * @param reserved whether the handle comes from a reservation, so that the name may not exist yet
 */
record ManagedBackend(UnityTable named, boolean reserved)
    implements RatifyingBackend, VendingBackend {
  /** The server checks these when a table is created, but not when its properties change. */
  private static final Set<String> REQUIRED_PROPERTIES =
      Set.of(
          "io.unitycatalog.tableId",
          TableProperties.CHECKPOINT_POLICY.key(),
          TableProperties.DELETION_VECTORS.key(),
          TableProperties.IN_COMMIT_TIMESTAMPS.key(),
          TableProperties.STATS_AS_STRUCT.key(),
          TableProperties.STATS_AS_JSON.key());

  @Override
  public UnityClient client() {
    return named.client();
  }

  @Override
  public Set<String> requiredProperties() {
    return REQUIRED_PROPERTIES;
  }

  @Override
  public RatifiedCommits ratified(TableRef table) throws IOException {
    Optional<DeltaLoadTableResponse> loaded = named.load();
    NavigableMap<Long, FileInfo> unpublished = new TreeMap<>();
    if (loaded.isEmpty() && reserved) {
      return new RatifiedCommits(0, unpublished);
    }
    DeltaLoadTableResponse found = loaded.orElseThrow(named::gone);
    Location folder = table.log().folder().child(STAGED_COMMITS);
    for (DeltaCommit commit : requireNonNullElse(found.getCommits(), List.<DeltaCommit>of())) {
      unpublished.put(
          commit.getVersion(),
          new FileInfo(
              folder.child(commit.getFileName()),
              commit.getFileSize(),
              commit.getFileModificationTimestamp(),
              false));
    }
    Long tip = found.getLatestTableVersion();
    if (tip == null) {
      throw new DeltaException(
          "Cannot use %s: %s does not give its latest version. Upgrade the server."
              .formatted(named, client()));
    }
    return new RatifiedCommits(tip, unpublished);
  }

  @Override
  public CommitOutcome ratify(TableRef table, long version, FileInfo staged, List<Action> actions) {
    Commit commit = new Commit(version, staged, actions);
    List<DeltaTableUpdate> updates = TableUpdates.ofCommit(table.log(), commit);
    updates.add(
        new DeltaAddCommitUpdate()
            .commit(
                new DeltaCommit()
                    .version(version)
                    .timestamp(commit.timestamp())
                    .fileName(staged.name())
                    .fileSize(staged.size())
                    .fileModificationTimestamp(staged.modificationTime())));
    try {
      client().once(named.update(updates));
      return new CommitOutcome.Committed(staged);
    } catch (UnityException e) {
      if (e.isVersionTaken()) {
        return new CommitOutcome.LostRace();
      }
      return e.isRefusal() ? new CommitOutcome.Failed(e) : new CommitOutcome.Unknown(e);
    } catch (IOException e) {
      return new CommitOutcome.Unknown(e);
    }
  }

  @Override
  public void markPublished(TableRef table, long version) throws IOException {
    client()
        .call(
            named.update(
                List.of(
                    new DeltaSetLatestBackfilledVersionUpdate().latestPublishedVersion(version))));
  }

  @Override
  public List<DeltaStorageCredential> vend(Location root) throws IOException {
    if (reserved && named.load().isEmpty()) {
      return client()
          .call(() -> client().vending.getStagingTableCredentials(named.id()))
          .getStorageCredentials();
    }
    return named.credentials();
  }
}
