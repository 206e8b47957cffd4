package dev.flinkdelta.stores;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.BackgroundCall;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.NotWrittenException;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.core.internal.storage.Storage;
import dev.flinkdelta.core.testing.Logs;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the log needs of every store. */
abstract class StoreContract {
  abstract Store store();

  TableRef newTable() {
    return store().table(UUID.randomUUID().toString());
  }

  @Test
  void eightWritersLoseNoVersion() {
    Snapshot start = Logs.create(newTable());
    List<CompletableFuture<Void>> writers =
        IntStream.range(0, 8)
            .mapToObj(
                writer ->
                    CompletableFuture.runAsync(
                        () ->
                            Logs.commit(
                                Logs.commit(start, Logs.file(writer + "a", "a")),
                                Logs.file(writer + "b", "b")),
                        task -> new Thread(task).start()))
            .toList();
    writers.forEach(CompletableFuture::join);
    assertThat(start.log().latest().version()).isEqualTo(16);
    assertThat(start.log().history().checkpointVersions()).containsExactly(10L);
    assertThat(Logs.paths(start.log().latest())).hasSize(16).doesNotHaveDuplicates();
  }

  @Test
  void aFileIsCreatedOnceAndNeverInPart() throws IOException {
    TableRef table = newTable();
    Storage storage = table.storage();
    Location file = table.root().child("p=a b%2F+/once");
    assertThatThrownBy(
            () ->
                storage.putIfAbsent(
                    file,
                    out -> {
                      out.write(1);
                      throw new IOException("the content failed");
                    }))
        .isInstanceOf(NotWrittenException.class);
    assertThatThrownBy(() -> storage.open(file)).isInstanceOf(NoSuchFileException.class);

    storage.putIfAbsent(file, Storage.Content.of(new byte[] {1, 2, 3}));
    assertThatThrownBy(() -> storage.putIfAbsent(file, Storage.Content.of(new byte[] {9})))
        .isInstanceOf(FileAlreadyExistsException.class);
    assertThat(storage.readAll(file)).containsExactly(1, 2, 3);
    assertThat(storage.list(file.parent(), "o"))
        .singleElement()
        .matches(storage.stat(file).orElseThrow()::isSameFile);
    assertThat(storage.delete(file.parent())).isFalse();

    storage.put(file, Storage.Content.of(new byte[] {4}));
    assertThat(storage.readAll(file)).containsExactly(4);
  }

  @Test
  void aListingAfterANameAgreesWithTheWholeOne() throws IOException {
    TableRef table = newTable();
    Storage storage = table.storage();
    Location folder = table.root().child("a b%2F+");
    for (String name : List.of("1", "2", "3 +%é", "4", "5/below")) {
      storage.put(folder.child(name), Storage.Content.of(new byte[] {1}));
    }
    Optional<List<FileInfo>> listed = storage.listAfter(folder, "2", 10);
    assertThat(listed.isPresent()).isEqualTo(Set.of("s3a", "hdfs").contains(folder.scheme()));
    if (listed.isPresent()) {
      assertThat(listed.get()).extracting(FileInfo::name).containsExactly("3 +%é", "4");
      assertThat(listed.get().get(1))
          .matches(storage.stat(folder.child("4")).orElseThrow()::isSameFile);
      assertThat(storage.readAll(listed.get().get(0))).containsExactly(1);
      assertThat(storage.listAfter(folder.child("absent"), "", 10)).contains(List.of());
    }
  }

  @Test
  void aFileOfAKnownSizeIsReadFromManyThreadsAndAWrongSizeShows() throws IOException {
    TableRef table = newTable();
    Storage storage = table.storage();
    Location file = table.root().child("sized");
    byte[] bytes = new byte[1 << 20];
    new Random(1).nextBytes(bytes);
    assertThatThrownBy(() -> readTail(storage, file, bytes.length))
        .isInstanceOf(NoSuchFileException.class);
    storage.put(file, Storage.Content.of(bytes));

    int step = bytes.length / 8;
    try (ReadableFile in = storage.open(file, bytes.length)) {
      List<BackgroundCall<byte[]>> parts =
          IntStream.range(0, 8)
              .mapToObj(i -> BackgroundCall.start(() -> in.read((long) i * step, step)))
              .toList();
      for (int i = 0; i < parts.size(); i++) {
        assertThat(parts.get(i).await())
            .isEqualTo(Arrays.copyOfRange(bytes, i * step, (i + 1) * step));
      }
    }
    for (int excess : List.of(10, 1000)) {
      assertThatThrownBy(() -> readTail(storage, file, bytes.length + excess))
          .isInstanceOf(EOFException.class);
    }
  }

  private static void readTail(Storage storage, Location file, long size) throws IOException {
    try (ReadableFile in = storage.open(file, size)) {
      in.read(size - 100, 100);
    }
  }

  @Test
  void aRecreatedTableGetsNoCommitOfTheOldOne() throws IOException {
    TableRef table = newTable();
    Snapshot old = Logs.create(table);
    table.storage().deleteRecursively(table.root());
    Logs.create(table);
    assertThatThrownBy(() -> Logs.append(old, 1)).hasMessageContaining("dropped and recreated");
  }

  static void assertUsable(TableRef table) {
    assertThat(Logs.paths(Logs.append(Logs.create(table), 1).log().latest())).containsExactly("f1");
  }
}
