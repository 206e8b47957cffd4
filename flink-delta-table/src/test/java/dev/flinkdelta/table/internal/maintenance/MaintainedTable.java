package dev.flinkdelta.table.internal.maintenance;

import dev.flinkdelta.core.internal.action.AddFile;
import dev.flinkdelta.core.internal.log.DeltaLog;
import dev.flinkdelta.core.internal.log.Snapshot;
import dev.flinkdelta.core.internal.log.TableRef;
import dev.flinkdelta.core.internal.txn.Transaction;
import dev.flinkdelta.format.internal.types.FlinkTypes;
import dev.flinkdelta.format.internal.write.TableFileWriter;
import dev.flinkdelta.format.internal.write.WriteOptions;
import dev.flinkdelta.table.testing.SqlSession;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;

/** The table {@code t}, which gets many small files of random rows without a job for each. */
final class MaintainedTable {
  final SqlSession sql;
  final DeltaLog log;
  private final Random random = new Random(3);
  private long nextId;

  /** Creates the table; the clauses follow its column list. */
  MaintainedTable(Path warehouse, String clauses) {
    sql = SqlSession.batch().withCatalog(warehouse);
    sql.run("CREATE TABLE t (id BIGINT, p INT, a INT, s ROW<url STRING, ok BOOLEAN>) " + clauses);
    log = TableRef.of(warehouse.resolve("t").toString()).log();
  }

  /** Commits so many files, or as many for each of the two values of {@code p} if it partitions. */
  MaintainedTable append(int files, int rowsEach) {
    Snapshot snapshot = log.latest();
    List<AddFile> added = new ArrayList<>();
    try (TableFileWriter writer =
        new TableFileWriter(
            log.table().storage(),
            log.table().root(),
            snapshot.metadata(),
            FlinkTypes.toFlink(snapshot.schema()),
            WriteOptions.DEFAULT)) {
      for (int file = 0; file < files; file++) {
        for (int row = 0; row < rowsEach; row++) {
          StringData url =
              StringData.fromString("https://example.org/" + random.nextInt(1_000_000));
          writer.write(
              GenericRowData.of(
                  nextId++, row % 2, random.nextInt(1_000_000), GenericRowData.of(url, true)));
        }
        added.addAll(writer.finish().addFiles(true));
      }
    }
    Transaction.on(snapshot).add(added).commit();
    return this;
  }

  List<AddFile> files() {
    return log.latest().files().toList();
  }

  List<String> rows() {
    return sql.query("SELECT * FROM t").stream().sorted().toList();
  }

  long version() {
    return log.latest().version();
  }
}
