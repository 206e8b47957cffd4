package dev.flinkdelta.e2e.cluster.harness;

import dev.flinkdelta.stores.Azurite;
import dev.flinkdelta.stores.Certificate;
import dev.flinkdelta.stores.Minio;
import java.io.IOException;
import java.security.GeneralSecurityException;

/** Servers that start on first use, and end with the JVM of the tests. */
public final class Shared {
  private static Minio minio;
  private static Certificate certificate;
  private static Azurite azurite;
  private static Kafka kafka;
  private static FlinkCluster flink;
  private static FlinkCluster bareFlink;

  private Shared() {}

  public static synchronized Minio minio() throws IOException, InterruptedException {
    if (minio == null) {
      // Hadoop keeps the trust of its first client, even one without TLS, for all later ones.
      certificate();
      minio = new Minio(Checkout.serverFolder("minio"));
    }
    return minio;
  }

  /** Returns the certificate that every JVM of the tests trusts. */
  static synchronized Certificate certificate() throws IOException, InterruptedException {
    if (certificate == null) {
      try {
        certificate = Certificate.create(Checkout.serverFolder("tls"));
      } catch (GeneralSecurityException e) {
        throw new IOException(e);
      }
    }
    return certificate;
  }

  /** Returns an Azurite that speaks HTTPS. */
  public static synchronized Azurite azurite() throws IOException, InterruptedException {
    if (azurite == null) {
      azurite = new Azurite(Checkout.serverFolder("azurite-tls"), certificate());
    }
    return azurite;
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

  /** Returns a cluster with nothing but Flink's jars. {@code -Dbare.flink} picks the release. */
  public static synchronized FlinkCluster bareFlink() throws IOException, InterruptedException {
    if (bareFlink == null) {
      bareFlink =
          new FlinkCluster("flink-bare", System.getProperty("bare.flink", Flink.BUILT_ON), 1);
    }
    return bareFlink;
  }
}
