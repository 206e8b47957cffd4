package dev.flinkdelta.rows.internal.compact;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.expr.Predicate;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.schema.ClusterBy;
import dev.flinkdelta.core.internal.types.ColumnPath;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.testing.ModelTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.RowType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CubeWriterTest {
  @Test
  void writesNarrowFilesInWhichRowsDeletedMeanwhileAreDeletedToo(@TempDir Path folder)
      throws IOException {
    ModelTable table =
        new ModelTable(
            folder,
            ModelTable.SCHEMA,
            List.of(),
            "delta.enableDeletionVectors",
            "true",
            ClusterBy.KEY,
            "id, v");
    Random random = new Random(1);
    for (int file = 0; file < 4; file++) {
      table.append(
          Stream.generate(
                  () -> ModelTable.row((long) random.nextInt(1_000), random.nextInt(1_000), "p"))
              .limit(2_000)
              .toList());
    }
    Snapshot read = table.snapshot();
    long target = table.files().stream().mapToLong(AddFile::size).sum() / 16;

    Rewrite cube = new CubeWriter(table.ref(), read.metadata(), target).write(table.files());
    table.delete(row -> (Integer) row.get(1) % 10 == 0);
    CompactionCommit.commit(read, List.of(cube), Map.of(), Map.of());

    Snapshot after = table.ref().log().latest();
    RowType type = FlinkTypes.toFlink(ModelTable.SCHEMA);
    List<List<Object>> rows = new ArrayList<>();
    for (AddFile file : after.files().toList()) {
      new RewriteReader(table.ref(), after.metadata())
          .read(file, (row, at) -> rows.add(ModelTable.values(row, type)));
    }
    assertThat(rows).containsExactlyInAnyOrderElementsOf(table.rows());
    assertThat(after.files().toList()).hasSize(16).allMatch(new ZCube(after.metadata())::holds);
    assertThat(
            after.files(new Predicate.Compare(ColumnPath.of("id"), Predicate.Op.EQ, 100L)).toList())
        .hasSize(4);
    assertThat(
            after.files(new Predicate.Compare(ColumnPath.of("v"), Predicate.Op.EQ, 900)).toList())
        .hasSize(4);
  }
}
