package dev.flinkdelta.stores;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class HdfsTest extends StoreContract {
  private static Hdfs hdfs;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    hdfs = new Hdfs(folder);
  }

  @AfterAll
  static void stop() {
    hdfs.close();
  }

  @Override
  Store store() {
    return hdfs;
  }
}
