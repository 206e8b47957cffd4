package dev.flinkdelta.stores;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node and a data node in this JVM. */
public final class Hdfs implements Store {
  private final MiniDFSCluster cluster;

  public Hdfs(Path folder) throws IOException {
    Configuration configuration = new Configuration();
    configuration.set("dfs.permissions.enabled", "false");
    cluster = new MiniDFSCluster.Builder(configuration, folder.toFile()).build();
  }

  @Override
  public String root() {
    return "hdfs://127.0.0.1:" + cluster.getNameNodePort() + "/lake";
  }

  @Override
  public Map<String, String> options() {
    return Map.of();
  }

  @Override
  public void close() {
    cluster.shutdown();
  }
}
