package dev.flinkdelta.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkdelta.benchmarks.harness.Request;
import dev.flinkdelta.benchmarks.harness.WorkerProcess;
import dev.flinkdelta.benchmarks.workloads.Workloads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The contenders share one class path, on which a new dependency can break a peer. */
class PeersTest {
  private static final String WORKLOAD = "append-unique";

  @TempDir static Path scratch;

  private static WorkerProcess worker;

  @BeforeAll
  static void startWorker() throws IOException {
    worker = new WorkerProcess(Worker.class, 1024, scratch, scratch.resolve("worker.log"));
  }

  @AfterAll
  static void stopWorker() {
    worker.close();
  }

  static List<String> contenders() {
    return Workloads.named(WORKLOAD).contenders();
  }

  @ParameterizedTest
  @MethodSource("contenders")
  void eachWritesATableAndReadsItBack(String contender) throws IOException {
    Request request = new Request(WORKLOAD, contender, 1e-4, true, scratch.toString(), "", 0);

    assertThat(worker.run(request).get("rows/s")).isPositive();
  }
}
