package dev.flinkdelta.format.internal.write;

import dev.flinkdelta.core.internal.action.AddFile;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;

/** Writes more than a small heap to ten years of days, and prints the files and rows. */
final class ManyPartitions {
  static final int DAYS = 3650;
  static final int ROWS = 1_000_000;

  private ManyPartitions() {}

  public static void main(String[] args) {
    Scribe scribe = Scribe.of(Path.of(args[0]), "id BIGINT, text STRING, dt DATE", "dt");
    StringData text = StringData.fromBytes(new byte[300]);
    SplittableRandom random = new SplittableRandom(1);
    try (TableFileWriter writer = scribe.writer(scribe.rowType(), WriteOptions.DEFAULT)) {
      for (long id = 0; id < ROWS; id++) {
        writer.write(GenericRowData.of(id, text, random.nextInt(DAYS)));
      }
      List<AddFile> files = writer.finish().addFiles(true);
      long rows = files.stream().mapToLong(file -> file.numRecords().orElseThrow()).sum();
      System.out.println(files.size() + " files, " + rows + " rows");
    }
  }
}
