package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.storage.Location;
import dev.flinkdelta.core.internal.storage.ReadableFile;
import dev.flinkdelta.table.internal.session.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;

/**
 * A file that a job copies byte for byte, from one table's store to another's.
 *
 * @param size the size that the file must have, or {@link #ANY_SIZE}
 */
public record FileCopy(Location from, Location to, long size) implements Serializable {
  public static final long ANY_SIZE = -1;

  private static final int CHUNK_BYTES = 8 << 20;

  /** Copies the files in a job, and returns the number of bytes. */
  @SuppressWarnings("serial") // Its lambda travels only in the graph of this job.
  public static long runAll(
      Session session, TableRef source, TableRef target, List<FileCopy> copies) {
    if (copies.isEmpty()) {
      return 0;
    }
    // Dealt out in order of size, the files give each task about as many bytes.
    List<FileCopy> bySize =
        copies.stream().sorted(Comparator.comparingLong(FileCopy::size).reversed()).toList();
    return Reports.<byte[], Long>collect(
            JobMessages.deal(session.batchEnvironment(), bySize),
            "DEEP CLONE " + target,
            () ->
                (message, out) ->
                    out.accept(JobMessages.<FileCopy>unpack(message).run(source, target)))
        .stream()
        .mapToLong(Long::longValue)
        .sum();
  }

  private long run(TableRef source, TableRef target) {
    try (ReadableFile in = source.storage().open(from)) {
      if (size != ANY_SIZE && in.size() != size) {
        throw new DeltaException(
            "Cannot clone %s: %s has %d bytes, but the log says %d. Nothing was committed. Restore the file from a backup."
                .formatted(source, from, in.size(), size));
      }
      try (OutputStream out = target.storage().create(to)) {
        for (long position = 0; position < in.size(); position += CHUNK_BYTES) {
          out.write(in.read(position, (int) Math.min(CHUNK_BYTES, in.size() - position)));
        }
      }
      return in.size();
    } catch (IOException e) {
      throw new DeltaException(
          "Cannot clone %s: copying %s to %s failed: %s. Nothing was committed. Check both stores, then try again."
              .formatted(source, from, to, e),
          e);
    }
  }
}
