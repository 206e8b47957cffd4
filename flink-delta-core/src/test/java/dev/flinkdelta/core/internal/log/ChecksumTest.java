package dev.flinkdelta.core.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkdelta.core.internal.action.Action;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.CommitInfo;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.action.SetTransaction;
import dev.flinkdelta.core.internal.json.Json;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.SchemaJson;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChecksumTest {
  @TempDir Path dir;

  @Test
  void eachChecksumThatIsWrittenAgreesWithTheLog() throws IOException {
    for (int seed = 0; seed < 3; seed++) {
      Random random = new Random(seed);
      Snapshot tip = Logs.create(dir.resolve("t" + seed), "delta.enableDeletionVectors", "true");
      int written = 0;
      for (int step = 0; step < 50; step++) {
        tip = step(tip, random, "f" + step);
        VersionChecksum counted = VersionChecksum.count(tip);
        Optional<VersionChecksum> stored = stored(tip);
        stored.ifPresent(totals -> assertThat(totals).isEqualTo(counted));
        written += stored.isPresent() ? 1 : 0;
      }
      assertThat(written).isGreaterThan(25);
    }
  }

  private static Snapshot step(Snapshot tip, Random random, String name) throws IOException {
    List<AddFile> live = tip.files().toList();
    AddFile fresh =
        AddFile.of(name, Map.of("p", "a"), 1 + random.nextInt(1000), 1, "{\"numRecords\":10}");
    if (live.isEmpty()) {
      return Logs.commit(tip, fresh);
    }
    AddFile old = live.get(random.nextInt(live.size()));
    return switch (random.nextInt(10)) {
      case 0 -> Logs.commit(tip, old.remove(1, true), fresh);
      case 1 ->
          Logs.commit(
              tip,
              old.remove(1, true),
              old.withDeletionVector(new DeletionVector("i", name, null, 1, 1), 10));
      case 2 ->
          Transaction.on(tip)
              .operation("RESTORE", Map.of())
              .add(List.of(old, fresh))
              .commit()
              .snapshot();
      case 3 -> foreign(tip, old, fresh.remove(1, true));
      case 4 -> Logs.commit(tip, new SetTransaction(name, 1, null));
      default -> Logs.commit(tip, fresh);
    };
  }

  @Test
  void aStreamPaysOneRequestForEachChecksumAndAStatementTwo() throws IOException {
    List<FaultyStorage.Call> calls = new CopyOnWriteArrayList<>();
    String path =
        FaultyStorage.at(
            dir,
            (call, file) -> {
              if (file.name().endsWith(".crc")) {
                calls.add(call);
              }
            });
    Snapshot tip = Logs.create(path, "delta.checkpointInterval", "1000");
    LogUpkeep stream = LogUpkeep.inline();
    calls.clear();
    for (int i = 0; i < 3; i++) {
      tip = Transaction.on(tip).upkeep(stream).add(Logs.file("s" + i, "a")).commit().snapshot();
    }
    assertThat(calls)
        .extracting(Enum::name)
        .containsExactly("READ_CHECKSUM", "WRITE_CHECKSUM", "WRITE_CHECKSUM", "WRITE_CHECKSUM");
    calls.clear();
    tip = Logs.append(tip, 1);
    assertThat(calls).extracting(Enum::name).containsExactly("READ_CHECKSUM", "WRITE_CHECKSUM");
    assertThat(stored(tip).orElseThrow().files()).isEqualTo(4);
  }

  @Test
  void afterAWriterWithoutChecksumsTheyResumeAtTheNextCheckpoint() throws IOException {
    Snapshot tip = foreign(Logs.append(Logs.create(dir), 26), Logs.file("theirs", "a"));
    tip = Logs.append(tip, 2);
    assertThat(stored(tip)).isEmpty();
    tip = Logs.append(tip, 2);
    assertThat(stored(tip).orElseThrow().files()).isEqualTo(31);
  }

  @Test
  void aChecksumThatOutlivedItsCommitIsReplaced() throws IOException {
    Snapshot first = Logs.append(Logs.create(dir), 1);
    Logs.commit(first, Logs.file("x", "a"), Logs.file("y", "a"));
    Files.delete(dir.resolve("_delta_log/%020d.json".formatted(2)));

    Snapshot again = Logs.append(first, 1);
    assertThat(stored(again).orElseThrow().files()).isEqualTo(2);
  }

  @Test
  void aChecksumThatOutlivedItsCommitDoesNotFailReaders() throws IOException {
    Snapshot first = Logs.append(Logs.create(dir), 1);
    Logs.commit(first, Logs.file("x", "a"), Logs.file("y", "a"));
    Files.delete(dir.resolve("_delta_log/%020d.json".formatted(2)));

    assertThat(foreign(first, Logs.file("z", "a")).files().toList()).hasSize(2);
  }

  @Test
  void theSchemaKeepsItsSpellingInChecksumsAndCheckpoints() throws IOException {
    Snapshot created = Logs.create(dir);
    ObjectNode line = ActionJson.toNode(created.metadata());
    String spelled = SchemaJson.toNode(created.schema()).toPrettyString();
    line.withObjectProperty("metaData").put("schemaString", spelled);
    Files.writeString(dir.resolve("_delta_log/%020d.json".formatted(1)), Json.write(line) + "\n");
    Logs.append(created.log().latest(), 9);
    Logs.append(TableRef.of(dir.toString()).log().latest(), 1);

    JsonNode checksum =
        Json.parse(Files.readString(dir.resolve("_delta_log/%020d.crc".formatted(11))));
    assertThat(checksum.path("metadata").path("schemaString").asText()).isEqualTo(spelled);
  }

  @Test
  void cleaningTheLogRemovesOldChecksums() throws IOException {
    Snapshot tip = Logs.append(Logs.create(dir), 11);
    LogCleaner.clean(tip, Instant.now().plus(Duration.ofDays(31)));
    assertThat(dir.resolve("_delta_log").toFile().list((folder, name) -> name.endsWith(".crc")))
        .containsExactlyInAnyOrder("%020d.crc".formatted(10), "%020d.crc".formatted(11));
  }

  /** Commits as a writer that leaves no checksum. */
  private static Snapshot foreign(Snapshot tip, Action... actions) throws IOException {
    List<Action> lines = new ArrayList<>(List.of(actions));
    lines.add(0, new CommitInfo(Json.object().put("operation", "WRITE")));
    tip.table()
        .storage()
        .putIfAbsent(tip.log().commitFile(tip.version() + 1), ActionJson.lines(lines));
    return tip.log().latest();
  }

  private static Optional<VersionChecksum> stored(Snapshot tip) throws IOException {
    return VersionChecksum.read(tip.log(), tip.metadata().id(), tip.version());
  }
}
