package dev.flinkdelta.cli.internal.command;

import dev.flinkdelta.cli.internal.cluster.EmbeddedCluster;
import dev.flinkdelta.cli.internal.session.SqlSession;
import java.nio.file.Path;
import java.util.Map;

/** Gives a subcommand a session on a cluster, and cleans up however the process ends. */
final class Sessions {
  private Sessions() {}

  /** Work that returns an exit code. */
  interface Work {
    int run(SqlSession session, EmbeddedCluster cluster) throws Exception;
  }

  static int run(Map<String, String> catalog, Work work) throws Exception {
    try (EmbeddedCluster cluster = new EmbeddedCluster();
        SqlSession session = new SqlSession(cluster, catalog)) {
      Runtime.getRuntime().addShutdownHook(new Thread(cluster::shutDown));
      return work.run(session, cluster);
    }
  }

  /** Leaves a URI as it is, and makes a local path absolute. */
  static String location(String typed) {
    return typed.matches("[A-Za-z][A-Za-z0-9+.-]+:/.*")
        ? typed
        : Path.of(typed).toAbsolutePath().normalize().toString();
  }
}
