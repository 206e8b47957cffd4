package dev.flinkdelta.rows.internal.statement;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.format.internal.process.ProcessConfiguration;
import dev.flinkdelta.rows.internal.compact.RewriteReader;
import dev.flinkdelta.rows.internal.files.LiveFile;
import dev.flinkdelta.rows.internal.index.KeyEncoder;
import dev.flinkdelta.rows.internal.index.KeyIndex;
import dev.flinkdelta.rows.internal.index.RowKey;
import dev.flinkdelta.rows.internal.statement.StatementChange.Claim;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds rows again after any engine has compacted their files.
 *
 * <p>The log does not say where a row went, so rows are matched by all their values, and by their
 * ids under row tracking. Rows that are equal in all of those cannot be told apart by any reader,
 * so it only matters how many of them are taken.
 */
final class MovedRows {
  private final TableRef table;
  private final RewriteReader reader;
  private final RowDataSerializer serializer;
  private final KeyEncoder encoder =
      new KeyEncoder(List.of(new KeyEncoder.Column("row", 0, new VarBinaryType())), null);
  private final RowKey key = new RowKey();

  MovedRows(Snapshot read, ZoneId zone) {
    this.table = read.table();
    this.reader = new RewriteReader(table, read.metadata(), zone);
    this.serializer = new RowDataSerializer(RewriteReader.rowType(table, read.metadata()));
  }

  /** Returns where the claimed rows are in a compaction's new files, unless one is missing. */
  Optional<List<Claim>> find(List<Claim> claims, Collection<AddFile> outputs) throws IOException {
    var outputsByPartition =
        outputs.stream().collect(Collectors.groupingBy(AddFile::partitionValues));
    var claimsByPartition =
        claims.stream().collect(Collectors.groupingBy(it -> it.file().add().partitionValues()));
    List<Claim> found = new ArrayList<>();
    for (var partition : claimsByPartition.entrySet()) {
      List<Claim> all = new ArrayList<>();
      for (AddFile output : outputsByPartition.getOrDefault(partition.getKey(), List.of())) {
        LiveFile file = LiveFile.of(table, output);
        all.add(new Claim(file, file.liveRows(table)));
      }
      // If the new files hold no other rows, as when a whole partition is deleted, nothing is read.
      found.addAll(
          count(all) == count(partition.getValue()) ? all : match(partition.getValue(), all));
    }
    return count(found) == count(claims) ? Optional.of(found) : Optional.empty();
  }

  private List<Claim> match(List<Claim> claims, List<Claim> candidates) throws IOException {
    List<Claim> found = new ArrayList<>();
    // In place of a location, the index holds how many rows with these values are still sought.
    try (KeyIndex sought =
        new KeyIndex(ProcessConfiguration.temporaryDirectory(), encoder, location -> true)) {
      for (Claim claim : claims) {
        reader.only(
            claim.file().add(),
            claim.positions(),
            (row, position) -> sought.put(key, lookUp(sought, row) + 1));
      }
      long missing = count(claims);
      for (int i = 0; i < candidates.size() && missing > 0; i++) {
        LiveFile file = candidates.get(i).file();
        RoaringBitmap positions = new RoaringBitmap();
        reader.allBut(
            file.add(),
            file.deleted(table),
            (row, position) -> {
              long left = lookUp(sought, row);
              if (left > 0) {
                sought.put(key, left - 1);
                positions.add(position);
              }
            });
        if (!positions.isEmpty()) {
          found.add(new Claim(file, positions));
          missing -= positions.getLongCardinality();
        }
      }
    }
    return found;
  }

  /** Puts a row's values into {@link #key}, and returns how many such rows are sought. */
  private long lookUp(KeyIndex sought, RowData row) {
    BinaryRowData binary = serializer.toBinaryRow(row);
    byte[] bytes =
        BinarySegmentUtils.copyToBytes(
            binary.getSegments(), binary.getOffset(), binary.getSizeInBytes());
    encoder.encode(GenericRowData.of((Object) bytes), key);
    long entry = sought.first(key);
    return entry == KeyIndex.NONE ? 0 : sought.location(entry);
  }

  private static long count(List<Claim> claims) {
    return claims.stream().mapToLong(claim -> claim.positions().getLongCardinality()).sum();
  }
}
