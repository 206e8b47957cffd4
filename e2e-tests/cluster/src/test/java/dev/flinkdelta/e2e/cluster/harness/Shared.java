package dev.flinkdelta.e2e.cluster.harness;

import dev.flinkdelta.stores.Minio;
import java.io.IOException;

/** Servers that start on first use, and end with the JVM of the tests. */
public final class Shared {
  private static Minio minio;
  private static Kafka kafka;
  private static FlinkCluster flink;

  private Shared() {}

  public static synchronized Minio minio() throws IOException, InterruptedException {
    if (minio == null) {
      minio = new Minio(Checkout.serverFolder("minio"));
    }
    return minio;
  }

  public static synchronized Kafka kafka() throws IOException, InterruptedException {
    if (kafka == null) {
      kafka = new Kafka(Checkout.serverFolder("kafka"));
    }
    return kafka;
  }

  /** Returns a cluster of one TaskManager, with the bundle and the Kafka connector. */
  public static synchronized FlinkCluster flink() throws IOException, InterruptedException {
    if (flink == null) {
      flink =
          new FlinkCluster("flink", FlinkCluster.BUILT_ON, 1, Checkout.BUNDLE, Kafka.connector());
    }
    return flink;
  }
}
