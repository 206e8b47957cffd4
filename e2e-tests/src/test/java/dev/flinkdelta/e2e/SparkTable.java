package dev.flinkdelta.e2e;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * A table that Spark is to create, with the columns {@code id}, {@code v} and {@code p} and some of
 * the features and properties in Spark's {@code TableFeature} and {@code DeltaConfigs}.
 */
record SparkTable(List<Part> parts) {
  /** What one feature adds to the definition, and the statements that then put it to use. */
  record Part(String columns, String layout, String properties, List<String> use) {}

  private static final Part NOTHING = set("");

  /** A table takes one part from each line. */
  private static final List<List<Part>> CHOICES =
      List.of(
          List.of(layout("PARTITIONED BY (p)"), layout("CLUSTER BY (p)"), NOTHING),
          List.of(set("columnMapping.mode=name"), set("columnMapping.mode=id"), NOTHING),
          List.of(set("enableChangeDataFeed=true"), NOTHING, set("enableChangeDataCapture=true")),
          List.of(
              set("enableRowTracking=true"),
              set("enableRowTracking=true"),
              set("feature.rowTracking=supported"),
              NOTHING),
          List.of(
              set("enableInCommitTimestamps=true"),
              NOTHING,
              set(
                  "",
                  "ALTER TABLE $t SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true')")),
          List.of(
              set("checkpointPolicy=v2;checkpointInterval=4"),
              set("checkpoint.writeStatsAsJson=false"),
              set("checkpoint.writeStatsAsStruct=false;checkpointPolicy=classic")),
          List.of(
              set("dataSkippingStringPrefixLength=1"),
              set("dataSkippingNumIndexedCols=3"),
              NOTHING),
          List.of(
              column(
                  "w INT",
                  "enableTypeWidening=true",
                  "UPDATE $t SET w = 7",
                  "ALTER TABLE $t ALTER COLUMN w TYPE BIGINT"),
              column(
                  "w INT",
                  "feature.typeWidening-preview=supported;enableTypeWidening=true",
                  "UPDATE $t SET w = 7",
                  "ALTER TABLE $t ALTER COLUMN w TYPE BIGINT"),
              NOTHING),
          List.of(
              column(
                  "j VARIANT",
                  "enableVariantShredding=true",
                  "UPDATE $t SET j = parse_json('{\"a\":1}')"),
              column(
                  "ntz TIMESTAMP_NTZ",
                  "feature.variantType-preview=supported;feature.variantShredding-preview=supported",
                  "UPDATE $t SET ntz = '1880-06-01 12:00:00'"),
              column("d INT DEFAULT 3", "feature.allowColumnDefaults=supported"),
              NOTHING),
          List.of(
              set("", "ALTER TABLE $t ADD CONSTRAINT positive CHECK (id > 0)"),
              set(
                  "feature.vacuumProtocolCheck=supported;feature.identityColumns=supported;feature.generatedColumns=supported"),
              set("feature.domainMetadata=supported;appendOnly=false"),
              NOTHING),
          List.of(
              set(
                  "randomizeFilePrefixes=true;randomPrefixLength=3;isolationLevel=Serializable;sampleRetentionDuration=2 days;"
                      + "checkpointRetentionDuration=3 days;enableFullRetentionRollback=false;dropFeatureTruncateHistory.retentionDuration=1 day"),
              set(
                  "autoOptimize=true;autoOptimize.autoCompact=true;autoOptimize.optimizeWrite=true;parquet.format.version=2.12.0;"
                      + "writePartitionColumnsToParquet=true;castIcebergTimeType=true;ignoreIcebergBucketPartition=true"),
              set(
                  "logRetentionDuration=2 weeks 1 day;deletedFileRetentionDuration=interval 36 hours;setTransactionRetentionDuration=1 day;"
                      + "enableExpiredLogCleanup=false;ignoreProtocolDefaults=true;enableIcebergCompatV2=false;universalFormat.config.iceberg.x=y"),
              NOTHING),
          List.of(
              set("enableDeletionVectors=true"),
              NOTHING,
              set("enableDeletionVectors=true", "ALTER TABLE $t DROP FEATURE deletionVectors")));

  /** The first three seeds use every part between them, and later ones mix them at random. */
  static SparkTable of(int seed, Random random) {
    return new SparkTable(
        CHOICES.stream()
            .map(line -> line.get(seed < 3 ? seed : random.nextInt(line.size())))
            .toList());
  }

  /** Takes properties as "key=value;key=value", without "delta." before the keys. */
  static Part set(String properties, String... use) {
    return new Part("", "", properties, List.of(use));
  }

  private static Part column(String column, String properties, String... use) {
    return new Part(", " + column, "", properties, List.of(use));
  }

  private static Part layout(String clause) {
    return new Part("", clause, "", List.of());
  }

  /** Returns the statements that make the table {@code $t}, with the ids 1 to 6. */
  List<String> statements() {
    String properties =
        parts.stream()
            .flatMap(part -> Stream.of(part.properties.split(";")))
            .filter(entry -> !entry.isEmpty())
            .map(entry -> ", 'delta." + entry.replace("=", "' = '") + "'")
            .collect(joining());
    List<String> statements = new ArrayList<>();
    statements.add(
        "CREATE TABLE $t (id INT NOT NULL, v STRING, p INT%s) USING delta %s TBLPROPERTIES ('team' = 'a'%s)"
            .formatted(
                parts.stream().map(Part::columns).collect(joining()),
                parts.stream().map(Part::layout).collect(joining()),
                properties));
    statements.add("INSERT INTO $t (id, v, p) SELECT id, 'spark', id % 2 FROM range(1, 7, 1, 1)");
    parts.forEach(part -> statements.addAll(part.use));
    return statements;
  }
}
