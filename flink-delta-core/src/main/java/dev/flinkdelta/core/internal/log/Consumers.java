package dev.flinkdelta.core.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.StagedFiles;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A table's consumers, one small file each. They lie beside the log, so that progress makes no
 * commit, in a folder that every engine skips because its name starts with an underscore.
 *
 * <p>Only a user removes a record. If upkeep removed an expired one, its job would come back as a
 * new consumer, and skip or repeat rows without a word.
 */
public record Consumers(TableRef table) {
  public static final String FOLDER = "_flink_consumers";

  private static final String SUFFIX = ".json";
  private static final String RESET_SUFFIX = ".reset";
  private static final int MAX_READS = 3;
  private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,127}");

  /** Refuses an id that could not be a file's name on every store. */
  public void checkId(String id) {
    if (!ID.matcher(id).matches()) {
      throw new DeltaException(
          "'%s' cannot name a consumer of %s. Use up to 128 letters, digits, dots, hyphens and underscores, and begin with a letter or a digit."
              .formatted(id, table));
    }
  }

  public Optional<ConsumerRecord> find(String id) {
    for (int attempt = 1; ; attempt++) {
      try {
        // The second read finds a staged file that got its name in between.
        return read(id).or(() -> staged(id)).or(() -> read(id));
      } catch (DeltaException e) {
        // An object store fails the read of a file that is replaced meanwhile.
        if (attempt == MAX_READS) {
          throw e;
        }
      }
    }
  }

  public List<String> ids() {
    return list().stream()
        .map(file -> StagedFiles.finalName(file.name()))
        .filter(name -> name.endsWith(SUFFIX))
        .map(name -> name.substring(0, name.length() - SUFFIX.length()))
        .filter(ID.asMatchPredicate())
        .distinct()
        .sorted()
        .toList();
  }

  /** Fails on a record that cannot be read, because upkeep must not guess what it needs. */
  public List<ConsumerRecord> all() {
    return ids().stream().flatMap(id -> find(id).stream()).toList();
  }

  /** Returns the positions from which upkeep must keep everything. */
  public static List<ConsumerPosition> live(Snapshot latest, Instant now) {
    return new Consumers(latest.table())
        .all().stream()
            .filter(consumer -> consumer.isLive(latest, now))
            .map(ConsumerRecord::next)
            .distinct()
            .toList();
  }

  public void put(ConsumerRecord consumer) {
    put(consumer, file(consumer.id()));
  }

  /**
   * Moves a consumer on a user's behalf. A running job may be about to write over the record, so a
   * copy goes first to a file that no job writes. The job looks for it after each write.
   */
  public void reset(ConsumerRecord consumer) {
    put(consumer, resetFile(consumer.id()));
    put(consumer);
  }

  /** Returns the reset that no starting job has taken up yet. */
  public Optional<ConsumerRecord> pendingReset(String id) {
    return read(id, resetFile(id));
  }

  public void clearReset(String id) {
    try {
      table.storage().delete(resetFile(id));
    } catch (IOException e) {
      throw failure("clear the reset of the consumer '" + id + "'", e);
    }
  }

  private void put(ConsumerRecord consumer, Location file) {
    try {
      byte[] json = consumer.toJson().getBytes(UTF_8);
      table.storage().put(file, Storage.Content.of(json));
    } catch (IOException e) {
      throw failure("record the consumer '" + consumer.id() + "'", e);
    }
  }

  /** Removes a consumer, and tells whether there was one. */
  public boolean drop(String id) {
    clearReset(id);
    List<FileInfo> files = filesOf(id);
    try {
      for (FileInfo file : files) {
        table.storage().delete(file.location());
      }
    } catch (IOException e) {
      throw failure("drop the consumer '" + id + "'", e);
    }
    return !files.isEmpty();
  }

  private Optional<ConsumerRecord> read(String id) {
    return read(id, file(id));
  }

  private Optional<ConsumerRecord> read(String id, Location file) {
    Optional<String> text = text(file);
    try {
      return text.map(json -> ConsumerRecord.parse(id, json));
    } catch (DeltaException e) {
      throw new DeltaException(
          "Cannot read the consumer '%s' of %s from %s. Remove it with sys.drop_consumer, and set it again with sys.reset_consumer. %s"
              .formatted(id, table, file, e.getMessage()));
    }
  }

  /**
   * Some stores, such as Azure's, replace a file by deleting it and then renaming a staged one.
   * Between the two, or after a crash there, the staged file is the record.
   */
  private Optional<ConsumerRecord> staged(String id) {
    List<ConsumerRecord> whole = new ArrayList<>();
    for (FileInfo file : filesOf(id)) {
      // One that is still being written lacks its end.
      text(file.location())
          .filter(json -> json.endsWith("}"))
          .ifPresent(json -> whole.add(ConsumerRecord.parse(id, json)));
    }
    return whole.stream().max(Comparator.comparing(ConsumerRecord::updated));
  }

  private Optional<String> text(Location file) {
    try {
      return Optional.of(new String(table.storage().readAll(file), UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read the consumer's record " + file.name(), e);
    }
  }

  private List<FileInfo> filesOf(String id) {
    String name = file(id).name();
    return list().stream().filter(file -> StagedFiles.finalName(file.name()).equals(name)).toList();
  }

  private List<FileInfo> list() {
    try {
      return table.storage().list(table.root().child(FOLDER));
    } catch (IOException e) {
      throw failure("list the consumers", e);
    }
  }

  private Location file(String id) {
    checkId(id);
    return table.root().child(FOLDER).child(id + SUFFIX);
  }

  private Location resetFile(String id) {
    return file(id).parent().child(id + RESET_SUFFIX);
  }

  private DeltaException failure(String action, IOException cause) {
    return new DeltaException(
        "Cannot %s of %s: %s. Check the store, and the rights to the table's folder %s."
            .formatted(action, table, cause.getMessage(), FOLDER),
        cause);
  }
}
