package dev.flinkdelta.e2e.cluster.harness;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** One of Flink's own programs that take SQL. */
interface SqlEndpoint extends AutoCloseable {
  /** Starts a session, which has no catalog but Flink's default one. */
  Connection open() throws IOException, InterruptedException;

  @Override
  void close();

  interface Connection {
    /** Returns a statement's rows with commas between the fields, or the id of its job. */
    List<String> run(String statement, Map<String, String> settings)
        throws IOException, InterruptedException;
  }
}
