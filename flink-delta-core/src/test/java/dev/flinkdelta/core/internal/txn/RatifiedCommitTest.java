package dev.flinkdelta.core.internal.txn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.log.CheckpointWriter;
import dev.flinkdelta.core.internal.log.LogCleaner;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.InMemoryCatalog;
import dev.flinkdelta.core.testing.LogBackendContract;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits through a catalog: the contract, and what can come between ratifying and publishing. */
class RatifiedCommitTest extends LogBackendContract {
  private final AtomicBoolean publishingFails = new AtomicBoolean();
  @TempDir Path dir;
  private TableRef table;

  @Override
  protected Snapshot create(String... properties) {
    table =
        InMemoryCatalog.reserve(
            FaultyStorage.at(
                dir,
                (call, file) -> {
                  if (publishingFails.get()
                      && call == FaultyStorage.Call.PUT_IF_ABSENT
                      && FaultyStorage.isCommit(file)) {
                    throw new IOException("killed");
                  }
                }));
    Stream<String> managed =
        Stream.of(
            "delta.feature.catalogManaged", "supported", "delta.enableInCommitTimestamps", "true");
    return Logs.create(table, Stream.concat(managed, Stream.of(properties)).toArray(String[]::new));
  }

  @Override
  protected void dropAndCreateAgain() throws IOException {
    ((InMemoryCatalog) table.backend()).drop();
    table.storage().deleteRecursively(table.root());
    create();
  }

  private Path published(long version) {
    return Path.of(table.log().commitFile(version).path());
  }

  private Snapshot appendUnpublished(Snapshot base, int commits) {
    publishingFails.set(true);
    Snapshot tip = Logs.append(base, commits);
    publishingFails.set(false);
    assertThat(published(base.version() + 1)).doesNotExist();
    return tip;
  }

  @Test
  void unpublishedCommitsAreReadAndTheNextWriterPublishesThem() {
    Snapshot start = create();
    Snapshot tip = appendUnpublished(start, 3);

    assertThat(Logs.paths(table.log().latest())).containsExactlyInAnyOrder("f1", "f2", "f3");
    assertThat(table.log().next(start).orElseThrow().version()).isEqualTo(1);
    assertThat(table.log().history().versionAsOf(Instant.ofEpochMilli(tip.timestamp())))
        .isEqualTo(3);

    Logs.append(tip, 1);
    assertThat(LongStream.rangeClosed(1, 4))
        .allSatisfy(version -> assertThat(published(version)).exists());
  }

  @Test
  void aFullCatalogIsRelievedByPublishing() {
    Snapshot tip =
        appendUnpublished(
            create("delta.checkpointInterval", "100"), InMemoryCatalog.MAX_UNPUBLISHED);

    assertThat(append(tip).commit().version()).isEqualTo(InMemoryCatalog.MAX_UNPUBLISHED + 1);
  }

  @Test
  void theCatalogsWordOverrulesFilesInTheLog() throws IOException {
    Snapshot tip = appendUnpublished(create(), 1);
    for (long version : List.of(1L, 2L)) {
      table
          .storage()
          .put(table.log().commitFile(version), ActionJson.lines(List.of(Logs.file("stray", "a"))));
    }

    assertThat(Logs.paths(table.log().latest())).containsExactly("f1");
    assertThat(table.log().next(tip)).isEmpty();
    Logs.append(tip, 1);
    assertThat(Logs.paths(table.log().latest())).containsExactlyInAnyOrder("f1", "f2");
  }

  @Test
  void onlyPublishedVersionsAreCheckpointed() throws IOException {
    CheckpointWriter.write(appendUnpublished(create(), 2));

    assertThat(published(2)).exists();
  }

  @Test
  void theLogIsNotCleaned() {
    Snapshot tip =
        Logs.append(
            create(
                "delta.checkpointInterval",
                "1",
                "delta.logRetentionDuration",
                "interval 0 seconds"),
            3);

    assertThatThrownBy(() -> LogCleaner.clean(tip, Instant.now()))
        .hasMessageContainingAll("log clean-up", "catalog");
    assertThat(table.log().history().earliestCommit()).isZero();
  }

  @Test
  void thePathAloneIsRefused() {
    create();

    assertThatThrownBy(() -> TableRef.of(dir.toString()).log().latest())
        .hasMessageContainingAll("catalogManaged", "Go through that catalog");
  }
}
