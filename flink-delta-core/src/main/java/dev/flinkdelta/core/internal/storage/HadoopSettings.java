package dev.flinkdelta.core.internal.storage;

import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Layers the settings: our defaults, Hadoop's files, the engine's, then the table's own. */
public final class HadoopSettings {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "fs.s3.impl",
          "org.apache.hadoop.fs.s3a.S3AFileSystem",
          // Parts go up side by side and while the file is written. Hadoop's 64 MB is most of a
          // file.
          "fs.s3a.multipart.size",
          "16M",
          // Hadoop's own list leaves out profiles, web identity and system properties.
          "fs.s3a.aws.credentials.provider",
          "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider,org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,"
              + (HadoopRelease.USES_AWS_SDK_V2
                  ? "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
                  : "com.amazonaws.auth.DefaultAWSCredentialsProviderChain"));

  private HadoopSettings() {}

  public static Configuration of(String scheme, Map<String, String> options) {
    ClassLoader ours = HadoopSettings.class.getClassLoader();
    Configuration configuration = new Configuration();
    // The default is the first job's loader, which is closed when that job ends.
    configuration.setClassLoader(ours);
    String home = System.getenv("HADOOP_HOME");
    String folder =
        Objects.requireNonNullElse(
            System.getenv("HADOOP_CONF_DIR"), home == null ? "" : home + "/etc/hadoop");
    for (String name : List.of("core-site.xml", "hdfs-site.xml")) {
      File file = new File(folder, name);
      if (!folder.isEmpty() && file.isFile()) {
        configuration.addResource(new Path(file.toURI()));
      }
    }
    boolean gcs = scheme.equals(GcsConnector.SCHEME);
    Map<String, String> defaults = gcs ? GcsConnector.DEFAULTS : DEFAULTS;
    defaults.forEach(
        (key, value) -> {
          String[] sources = configuration.getPropertySources(key);
          if (sources == null || List.of(sources).equals(List.of("core-default.xml"))) {
            configuration.set(key, value);
          }
        });
    ServiceLoader.load(EngineSettings.class, ours)
        .forEach(engine -> engine.hadoopSettings().forEach(configuration::set));
    options.forEach(configuration::set);
    if (gcs) {
      GcsConnector.useAccessToken(configuration);
    }
    configuration
        .getPropsWithPrefix("fs.s3a.")
        .forEach(
            (key, value) -> {
              if (key.endsWith("credentials.provider")) {
                // The bundle moves the AWS SDK; shading rewrites the second name, and cannot see
                // the first.
                configuration.set(
                    "fs.s3a." + key,
                    value.replaceAll(
                        "(?<![\\w.])software\\.amazon\\.awssdk", "software.amazon.awssdk"));
              }
            });
    // Hadoop's cache ignores the configuration, and would mix up two tables' credentials.
    configuration.setBoolean("fs." + scheme + ".impl.disable.cache", true);
    // The cache also adds a shutdown hook, which would keep a job's own Hadoop loaded for ever.
    // Uploads are buffered in local files, so the local file system must bypass the cache too.
    if (JobLoader.holds(Configuration.class)) {
      configuration.setBoolean("fs.file.impl.disable.cache", true);
    }
    return configuration;
  }
}
