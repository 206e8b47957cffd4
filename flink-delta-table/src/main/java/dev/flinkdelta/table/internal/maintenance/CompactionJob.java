package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.action.Metadata;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.rows.internal.compact.Rewrite;
import dev.flinkdelta.table.internal.session.Session;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/** Rewrites each bin of files into one file, on any task. */
final class CompactionJob {
  private CompactionJob() {}

  private record Bin(int index, List<AddFile> files) implements Serializable {}

  private record Written(int bin, List<Rewrite.Output> outputs) implements Serializable {}

  @SuppressWarnings("serial") // Its lambdas travel only in the graph of this job.
  static List<Rewrite> run(
      Session session,
      String operation,
      Snapshot snapshot,
      Metadata writtenAs,
      List<List<AddFile>> bins) {
    TableRef table = snapshot.table();
    Metadata metadata = snapshot.metadata();
    List<Bin> work =
        IntStream.range(0, bins.size())
            .mapToObj(
                i -> new Bin(i, bins.get(i).stream().map(file -> file.withStats(null)).toList()))
            .toList();
    List<Written> written =
        Reports.<byte[], Written>collect(
            JobMessages.deal(session.batchEnvironment(), work),
            operation + " " + table,
            () ->
                (packed, out) -> {
                  Bin bin = JobMessages.unpack(packed);
                  out.accept(
                      new Written(
                          bin.index(),
                          Rewrite.of(table, metadata, writtenAs, bin.files()).outputs()));
                });
    return written.stream().map(done -> new Rewrite(bins.get(done.bin()), done.outputs())).toList();
  }
}
