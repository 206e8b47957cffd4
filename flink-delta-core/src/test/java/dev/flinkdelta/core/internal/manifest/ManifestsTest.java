package dev.flinkdelta.core.internal.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.dv.DeletionVectorWriter;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.protocol.TableProperties;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.core.internal.types.PartitionValues;
import dev.flinkdelta.core.testing.FaultyStorage;
import dev.flinkdelta.core.testing.Logs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.roaringbitmap.RoaringBitmap;

class ManifestsTest {
  private static final String ENABLED = TableProperties.SYMLINK_MANIFESTS.key();

  @TempDir Path dir;

  @Test
  void followEveryCommitThoughSomeRunsFail() throws IOException {
    Random random = new Random(20);
    AtomicBoolean failing = new AtomicBoolean();
    Snapshot tip =
        Logs.create(
            FaultyStorage.at(
                dir,
                (call, file) -> {
                  if (failing.get()
                      && call == FaultyStorage.Call.PUT
                      && file.name().equals("manifest")) {
                    throw new IOException("disk full");
                  }
                }),
            ENABLED,
            "true",
            "delta.checkpointInterval",
            "1000");
    List<String> partitions = Arrays.asList("a", "b/c=d%", "e f", null);
    List<AddFile> live = new ArrayList<>();

    for (int step = 0; step < 40; step++) {
      failing.set(random.nextInt(4) == 0);
      if (!live.isEmpty() && random.nextInt(5) < 2) {
        tip = Logs.commit(tip, live.remove(random.nextInt(live.size())).remove(1, true));
      } else {
        live.add(Logs.file("f%20" + step, partitions.get(random.nextInt(partitions.size()))));
        tip = Logs.commit(tip, live.get(live.size() - 1));
      }
      if (!failing.get()) {
        Map<String, List<String>> expected = new HashMap<>();
        live.forEach(
            file ->
                expected
                    .computeIfAbsent(
                        PartitionValues.folder("p", file.partitionValues().get("p")),
                        key -> new ArrayList<>())
                    .add("faulty://" + dir + "/" + file.path().replace("%20", " ")));
        expected.values().forEach(Collections::sort);
        assertThat(manifests()).as("after step %d", step).isEqualTo(expected);
      }
    }
  }

  @Test
  void onlyThePartitionsThatChangedAreWritten() {
    List<String> written = new CopyOnWriteArrayList<>();
    Snapshot tip =
        Logs.create(
            FaultyStorage.at(
                dir,
                (call, file) -> {
                  if (call == FaultyStorage.Call.PUT && file.name().equals("manifest")) {
                    written.add(file.parent().name());
                  }
                }),
            ENABLED,
            "true");

    Logs.commit(Logs.commit(tip, Logs.file("1", "a")), Logs.file("2", "b"));

    assertThat(written).containsExactly("p=a", "p=b");
  }

  @Test
  void aSlowWriterDoesNotUndoANewerOnesManifest() throws IOException {
    AtomicBoolean overtake = new AtomicBoolean(true);
    Snapshot tip =
        Logs.create(
            FaultyStorage.at(
                dir,
                (call, file) -> {
                  if (call == FaultyStorage.Call.PUT
                      && file.name().equals("manifest")
                      && overtake.getAndSet(false)) {
                    Logs.commit(
                        TableRef.of(dir.toString()).log().latest(), Logs.file("second", "a"));
                  }
                }),
            ENABLED,
            "true");

    Logs.commit(tip, Logs.file("first", "a"));

    assertThat(manifests().get("p=a")).hasSize(2);
  }

  @Test
  void generateDeletesTheManifestsOfPartitionsThatAreGone() throws IOException {
    Snapshot tip = Logs.commit(Logs.create(dir), Logs.file("1", "a"), Logs.file("2", "b"));
    assertThat(dir.resolve("_symlink_format_manifest")).doesNotExist();
    SymlinkManifests.generate(tip.table(), "SYMLINK_FORMAT_MANIFEST");
    Logs.commit(tip, Logs.file("1", "a").remove(1, true));
    assertThat(manifests()).containsOnlyKeys("p=a", "p=b");

    SymlinkManifests.generate(tip.table(), SymlinkManifests.MODE);

    assertThat(manifests()).isEqualTo(Map.of("p=b", List.of("file:" + dir + "/2")));
  }

  @Test
  void whatAManifestCannotExpressIsRefused() {
    Snapshot mapped = Logs.create(dir.resolve("mapped"), "delta.columnMapping.mode", "name");
    AddFile withVector =
        Logs.file("1", "a")
            .withDeletionVector(DeletionVectorWriter.inline(RoaringBitmap.bitmapOf(1)), 10);
    Snapshot deleted =
        Logs.commit(
            Logs.create(dir.resolve("deleted"), "delta.feature.deletionVectors", "supported"),
            withVector);
    Snapshot asking =
        Logs.create(
            dir.resolve("asking"), "delta.feature.deletionVectors", "supported", ENABLED, "true");

    assertThatThrownBy(() -> SymlinkManifests.generate(mapped.table(), SymlinkManifests.MODE))
        .hasMessageContaining("column mapping");
    assertThatThrownBy(() -> SymlinkManifests.generate(deleted.table(), SymlinkManifests.MODE))
        .hasMessageContaining("deletion vectors");
    assertThatThrownBy(() -> SymlinkManifests.generate(asking.table(), "hive"))
        .hasMessageContaining("The only mode");
    assertThatThrownBy(() -> Logs.commit(asking, withVector)).hasMessageContaining(ENABLED);
    assertThatThrownBy(
            () -> Transaction.on(mapped).metadata(mapped.metadata().withProperty(ENABLED, "true")))
        .hasMessageContaining("column mapping");
    assertThatThrownBy(
            () ->
                Transaction.on(asking)
                    .metadata(
                        asking.metadata().withProperty("delta.enableDeletionVectors", "true")))
        .hasMessageContaining("deletion vectors");
    assertThat(dir.resolve("deleted/_symlink_format_manifest")).doesNotExist();
  }

  private Map<String, List<String>> manifests() throws IOException {
    Map<String, List<String>> found = new HashMap<>();
    Path root = dir.resolve("_symlink_format_manifest");
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        found.put(root.relativize(file.getParent()).toString(), Files.readAllLines(file));
      }
    }
    return found;
  }
}
