package dev.flinkdelta.iceberg.internal;

import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.UniFormHook;
import dev.flinkdelta.core.internal.storage.FileInfo;
import dev.flinkdelta.core.internal.storage.OwnClassLoader;
import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.TableMetadata;

/**
 * Brings Iceberg's metadata up to a commit.
 *
 * <p>The newest metadata file says which version it stands for, so any writer continues where
 * another stopped, and makes up for the commits of engines that write none. A file is only ever
 * followed by one for a later version.
 */
public final class IcebergMetadataHook implements UniFormHook {
  private static final int MAX_RACES = 20;

  @Override
  public void convert(Snapshot committed) throws IOException {
    // Iceberg starts pooled threads, and Avro loads its classes through the thread's loader.
    OwnClassLoader scope = new OwnClassLoader();
    try (scope) {
      publish(committed);
    }
  }

  private static void publish(Snapshot committed) throws IOException {
    MetadataFolder folder = new MetadataFolder(committed.table());
    MetadataConversion conversion = new MetadataConversion(committed, folder);
    for (int race = 0; race < MAX_RACES; race++) {
      Map.Entry<Long, FileInfo> newest = folder.list().lastEntry();
      TableMetadata known = newest == null ? null : folder.read(newest.getValue());
      if (known != null && conversion.isCoveredBy(known)) {
        // Its writer may have stopped before the hint.
        folder.writeHint();
        return;
      }
      TableMetadata next = conversion.after(known);
      long number = newest == null ? 1 : newest.getKey() + 1;
      if (folder.publish(number, next)) {
        folder.writeHint();
        int kept = MetadataConversion.kept(next);
        if (number % kept == 0) {
          folder.clean(kept);
        }
        return;
      }
    }
    throw new IOException(
        "Other writers of Iceberg's metadata for %s were first %d times. The next commit tries again."
            .formatted(committed, MAX_RACES));
  }
}
