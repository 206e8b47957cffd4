package dev.flinkdelta.sink.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.action.ActionJson;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.Storage;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/**
 * Lets the writers of a sink agree on a schema that is not committed yet.
 *
 * <p>Two writers that meet a new field in one checkpoint must give it one type and, under column
 * mapping, one id, or their files cannot be committed together. So each change is first claimed as
 * the next of a series of numbered files, and builds on the one before. The folder is not hidden,
 * so that VACUUM removes it like any other unreferenced file.
 */
public final class SchemaAgreement {
  private static final String SUFFIX = ".json";

  private SchemaAgreement() {}

  /** Applies a change to the table as the sink's other writers have already changed it. */
  public static Metadata change(Snapshot latest, String runId, UnaryOperator<Metadata> change) {
    Storage storage = latest.table().storage();
    Location folder = latest.table().root().child("flink-schemas-" + runId);
    try {
      while (true) {
        List<FileInfo> claims =
            storage.list(folder).stream()
                .filter(file -> file.name().matches("\\d+\\.json"))
                .toList();
        Metadata agreed = latest.metadata();
        long number = 0;
        if (!claims.isEmpty()) {
          FileInfo last = claims.get(claims.size() - 1);
          number = Long.parseLong(last.name().replace(SUFFIX, "")) + 1;
          String json = new String(storage.readAll(last.location()), UTF_8);
          // Ignore the last claim if it no longer fits the table's schema.
          agreed = SchemaDrift.union(agreed, ActionJson.parse(json, Metadata.class)).orElse(agreed);
        }
        Metadata changed = change.apply(agreed);
        Location next = folder.child(String.format(Locale.ROOT, "%010d", number) + SUFFIX);
        if (changed.equals(agreed) || claim(storage, next, changed)) {
          return changed;
        }
      }
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot change the schema of " + latest + ": " + e + ". Check the store.", e);
    }
  }

  private static boolean claim(Storage storage, Location file, Metadata metadata)
      throws IOException {
    try {
      storage.putIfAbsent(file, Storage.Content.of(ActionJson.write(metadata).getBytes(UTF_8)));
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
  }
}
