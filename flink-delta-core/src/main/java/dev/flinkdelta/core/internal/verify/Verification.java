package dev.flinkdelta.core.internal.verify;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.DeletionVector;
import dev.flinkdelta.core.internal.dv.DeletionVectors;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.History;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.parquet.ParquetFiles;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ParallelCalls;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.ParquetFileReader;

/**
 * Checks that a table can be read: every commit in its log, its newest checkpoint, and the size,
 * footer and deletion vector of each live file. The pages of data files are not read.
 */
public final class Verification {
  private static final int CHUNK_BYTES = 1 << 20;

  private final TableRef table;
  private final DeltaLog log;
  private final List<Problem> problems = new ArrayList<>();
  private int commits;
  private int files;
  private int vectors;

  /** What can be wrong. */
  public enum Kind {
    LOG,
    MISSING_DATA,
    DAMAGED_DATA,
    MISSING_VECTOR,
    DAMAGED_VECTOR
  }

  /** One finding, as a sentence that names the file. */
  public record Problem(Kind kind, String text) {}

  private interface Read {
    void run() throws IOException;
  }

  private Verification(TableRef table) {
    this.table = table;
    this.log = table.log();
  }

  /** Checks a table, or fails if its store does not answer. */
  public static Verification of(TableRef table) {
    Verification verification = new Verification(table);
    try {
      verification.run();
    } catch (IOException e) {
      throw MissingFiles.unanswered(table, e);
    }
    return verification;
  }

  public List<Problem> problems() {
    return List.copyOf(problems);
  }

  public int commits() {
    return commits;
  }

  public int files() {
    return files;
  }

  public int vectors() {
    return vectors;
  }

  private void run() throws IOException {
    History history = log.history();
    checkCommits(history);
    List<AddFile> live = new ArrayList<>();
    try {
      log.latest().files().drain(live::add);
    } catch (DeltaException unreadable) {
      // A damaged log explains it. Otherwise the cause is the store or the protocol.
      checkCheckpoint(history);
      if (problems.isEmpty()) {
        throw unreadable;
      }
      return;
    }
    checkFiles(live);
  }

  private void checkCommits(History history) throws IOException {
    List<Long> versions =
        LongStream.rangeClosed(history.earliestCommit(), history.latestVersion()).boxed().toList();
    commits = history.versions().size();
    List<Optional<String>> faults =
        ParallelCalls.map(
            table.root(),
            versions,
            version -> {
              Location file = log.commitFile(version);
              return damage(
                  List.of(file),
                  () -> {
                    if (log.commitIfPresent(version).isEmpty()) {
                      throw new IOException(file + " is missing.");
                    }
                  });
            });
    // A clean-up may have deleted the oldest commits meanwhile.
    long earliest = log.history().earliestCommit();
    for (int i = 0; i < versions.size(); i++) {
      if (versions.get(i) >= earliest) {
        faults.get(i).ifPresent(text -> problems.add(new Problem(Kind.LOG, text)));
      }
    }
  }

  private void checkCheckpoint(History history) throws IOException {
    List<Long> checkpoints = history.checkpointVersions();
    if (checkpoints.isEmpty()) {
      if (history.earliestCommit() > 0) {
        problems.add(
            new Problem(
                Kind.LOG,
                "The log starts at %s, and has no checkpoint for the versions before."
                    .formatted(log.commitFile(history.earliestCommit()))));
      }
      return;
    }
    long version = checkpoints.get(checkpoints.size() - 1);
    String prefix = log.commitFile(version).name().replace(".json", ".checkpoint");
    List<Location> parts =
        Stream.concat(
                table.storage().list(log.folder(), prefix).stream()
                    .filter(file -> file.name().startsWith(prefix)),
                table.storage().list(log.folder().child("_sidecars")).stream())
            .map(FileInfo::location)
            .toList();
    damage(parts, () -> log.snapshotAt(version).filesAndTombstones().drain(file -> {}))
        .ifPresent(text -> problems.add(new Problem(Kind.LOG, text)));
  }

  private void checkFiles(List<AddFile> live) throws IOException {
    files = live.size();
    vectors = (int) live.stream().filter(file -> file.deletionVector() != null).count();
    Set<String> lost = new HashSet<>();
    for (MissingFiles.Loss loss : MissingFiles.among(table, live)) {
      lost.add(loss.file().path());
      problems.add(
          new Problem(
              loss.dataMissing() ? Kind.MISSING_DATA : Kind.MISSING_VECTOR,
              loss.missing() + " is missing."));
    }
    live.removeIf(file -> lost.contains(file.path()));
    ParallelCalls.map(table.root(), live, this::check).forEach(problems::addAll);
  }

  private List<Problem> check(AddFile file) throws IOException {
    List<Problem> found = new ArrayList<>();
    Location data = table.root().resolve(file.path());
    damage(List.of(data), () -> readFooter(data, file))
        .ifPresent(
            cause -> found.add(new Problem(Kind.DAMAGED_DATA, data + " is damaged: " + cause)));
    DeletionVector vector = file.deletionVector();
    if (vector != null) {
      damage(
              DeletionVectors.location(table.root(), vector).stream().toList(),
              () -> DeletionVectors.read(table, vector))
          .ifPresent(cause -> found.add(new Problem(Kind.DAMAGED_VECTOR, cause)));
    }
    return found;
  }

  private void readFooter(Location data, AddFile file) throws IOException {
    try (ReadableFile in = table.storage().open(data)) {
      if (in.size() != file.size()) {
        throw new IOException(
            "it has %d bytes, but the log says %d.".formatted(in.size(), file.size()));
      }
      ParquetReadOptions options =
          ParquetReadOptions.builder(new PlainParquetConfiguration()).build();

      try (ParquetFileReader footer = ParquetFileReader.open(ParquetFiles.input(in), options)) {
        long rows = footer.getRecordCount();
        if (rows != file.numRecords().orElse(rows)) {
          throw new IOException(
              "it has %d rows, but the log says %d."
                  .formatted(rows, file.numRecords().getAsLong()));
        }
      }
    }
  }

  /**
   * Returns why some files cannot be read, if their content is to blame. A reader fails alike for
   * bad bytes and for a bad connection, so it must fail again after the store has delivered every
   * byte.
   */
  private Optional<String> damage(List<Location> read, Read reader) throws IOException {
    if (failure(reader).isEmpty()) {
      return Optional.empty();
    }
    for (Location file : read) {
      try (ReadableFile in = table.storage().open(file)) {
        for (long position = 0; position < in.size(); position += CHUNK_BYTES) {
          in.read(position, (int) Math.min(CHUNK_BYTES, in.size() - position));
        }
      } catch (NoSuchFileException gone) {
        // A missing file is no outage of the store. The read below reports it.
      }
    }
    return failure(reader);
  }

  private static Optional<String> failure(Read reader) {
    try {
      reader.run();
      return Optional.empty();
    } catch (IOException | RuntimeException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
