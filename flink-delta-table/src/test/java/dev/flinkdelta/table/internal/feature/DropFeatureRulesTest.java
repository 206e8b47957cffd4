package dev.flinkdelta.table.internal.feature;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.MetadataChangedException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DomainMetadata;
import dev.flinkdelta.core.internal.action.Protocol;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.protocol.Protocols;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.Logs;
import dev.flinkdelta.rows.internal.index.PrimaryKeys;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The cases of DROP FEATURE that need no job: refusals, races, and a run that stopped midway. */
class DropFeatureRulesTest {
  private final AtomicReference<Runnable> rival = new AtomicReference<>();
  @TempDir Path dir;

  @Test
  void aFeatureThatKeepsUsFromWritingCanBeDropped() throws IOException {
    Snapshot table = Logs.create(dir);
    Set<String> features = Set.of("appendOnly", "invariants", "redirectWriterOnly-preview");
    table
        .table()
        .storage()
        .putIfAbsent(
            table.log().commitFile(1),
            ActionJson.lines(List.of(new Protocol(1, 7, Set.of(), features))));

    assertThat(drop(table, "redirectWriterOnly-preview").protocol()).isEqualTo(Protocols.DEFAULT);
  }

  @Test
  void whatTheTableStillNeedsIsRefusedBeforeAnyCommit() {
    Snapshot table =
        Logs.create(
            dir,
            "delta.constraints.positive",
            "id > 0",
            "delta.enableDeletionVectors",
            "true",
            PrimaryKeys.PROPERTY,
            "id");

    assertThatThrownBy(() -> drop(table, "checkConstraints")).hasMessageContaining("[positive]");
    assertThatThrownBy(() -> drop(table, "deletionVectors")).hasMessageContaining("primary key");
    assertThat(table.log().latest().version()).isZero();
  }

  @Test
  void protectionReachesTheVersionAtWhichTheDropLands() {
    // Versions 1 to 3 carry the checkpoints before the drop.
    Snapshot table = Logs.create(racedAt(4), "delta.feature.vacuumProtocolCheck", "supported");
    rival.set(() -> Logs.append(table.log().latest(), 2));

    Snapshot dropped = drop(table, "vacuumProtocolCheck");

    assertThat(TableProperties.PROTECTED_BEFORE_VERSION.get(dropped.metadata())).isEqualTo(6);
    assertThat(dropped.log().history().checkpointVersions()).containsExactly(1L, 2L, 3L, 6L);
  }

  @Test
  void aWriterThatUsesTheFeatureAtTheLastMomentStopsTheDrop() {
    Snapshot table = Logs.create(racedAt(1), "delta.feature.domainMetadata", "supported");
    rival.set(() -> Logs.commit(table, new DomainMetadata("theirs", "{}", false)));

    assertThatThrownBy(() -> drop(table, "domainMetadata")).hasMessageContaining("used it again");
    assertThat(table.log().latest().protocol()).isEqualTo(table.protocol());
    assertThat(drop(table, "domainMetadata").domains()).isEmpty();
  }

  @Test
  void rowTrackingComesBackAfterADropThatStoppedMidway() {
    // Version 3 suspends row tracking, 4 takes the ids away, and 5 would lower the protocol.
    Snapshot table = Logs.append(Logs.create(racedAt(5), "delta.enableRowTracking", "true"), 2);
    rival.set(
        () ->
            Logs.commit(
                table.log().latest(), table.log().latest().metadata().withProperty("team", "a")));
    assertThatThrownBy(() -> drop(table, "rowTracking"))
        .isInstanceOf(MetadataChangedException.class);

    Snapshot suspended = table.log().latest();
    Snapshot tracked =
        RowIds.beginChange(
                suspended, suspended.metadata().withProperty("delta.enableRowTracking", "true"))
            .commit()
            .snapshot();

    assertThat(TableProperties.ROW_TRACKING_SUSPENDED.get(tracked.metadata())).isFalse();
    assertThat(tracked.files().toList())
        .extracting(AddFile::baseRowId)
        .containsExactlyInAnyOrder(20L, 30L);
  }

  private String racedAt(long version) {
    return FaultyStorage.at(
        dir,
        (call, file) -> {
          if (call == FaultyStorage.Call.PUT_IF_ABSENT
              && file.name().equals("%020d.json".formatted(version))) {
            Optional.ofNullable(rival.getAndSet(null)).ifPresent(Runnable::run);
          }
        });
  }

  private static Snapshot drop(Snapshot table, String feature) {
    DropFeature.run(Session.of(new Configuration()), table.table(), feature, false);
    return table.log().latest();
  }
}
