package dev.flinkdelta.e2e.engines;

import static dev.flinkdelta.e2e.engines.RowFormat.NODES;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.unsafe.types.VariantVal;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Spark with Delta, tuned for many queries on tiny tables. Each request has its own session. */
final class SparkEngine {
  private final SparkSession root;

  SparkEngine(Path scratch) {
    root =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.local.dir", scratch.resolve("local").toString())
            .config("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString())
            .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
            .config(
                "spark.sql.catalog.spark_catalog",
                "org.apache.spark.sql.delta.catalog.DeltaCatalog")
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.datetime.java8API.enabled", true)
            // The rest only cuts the fixed cost of a query.
            .config("spark.sql.shuffle.partitions", 1)
            .config("spark.databricks.delta.snapshotPartitions", 1)
            .config("spark.databricks.delta.delta.log.cacheSize", 8)
            .config("spark.sql.sources.parallelPartitionDiscovery.parallelism", 2)
            .config("spark.sql.adaptive.enabled", false)
            .config("spark.sql.codegen.wholeStage", false)
            .config("spark.sql.codegen.cache.maxEntries", 1000)
            .config("spark.sql.constraintPropagation.enabled", false)
            .config("spark.sql.artifact.isolation.enabled", false)
            .config("spark.sql.ui.explainMode", "simple")
            .config("spark.sql.maxPlanStringLength", 64)
            .config("spark.sql.ui.retainedExecutions", 1)
            .config("spark.ui.retainedJobs", 1)
            .config("spark.ui.retainedStages", 1)
            .config("spark.broadcast.compress", false)
            .config("spark.shuffle.compress", false)
            .getOrCreate();
  }

  /** Runs the statements in order and returns the rows of the last. */
  List<String> sql(List<String> statements) {
    SparkSession session = newSession();
    List<Row> rows = List.of();
    for (String statement : statements) {
      rows = session.sql(statement).collectAsList();
    }
    return rows.stream().map(row -> json(row).toString()).toList();
  }

  List<String> schema(String query) {
    return Arrays.stream(newSession().sql(query).schema().fields()).map(f -> f.toDDL()).toList();
  }

  /** Returns the data files that are left after skipping. */
  List<String> filesRead(String query) {
    SparkSession session = newSession();
    return Arrays.asList(session.sql(query).inputFiles());
  }

  private SparkSession newSession() {
    SparkSession session = root.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  private static JsonNode json(@Nullable Object value) {
    if (value instanceof Row row) {
      ObjectNode object = NODES.objectNode();
      String[] names = row.schema().fieldNames();
      for (int i = 0; i < names.length; i++) {
        object.set(names[i], json(row.get(i)));
      }
      return object;
    } else if (value instanceof Seq<?> elements) {
      ArrayNode array = NODES.arrayNode();
      CollectionConverters.asJava(elements).forEach(element -> array.add(json(element)));
      return array;
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      Map<JsonNode, JsonNode> entries = new HashMap<>();
      CollectionConverters.asJava(map).forEach((k, v) -> entries.put(json(k), json(v)));
      return RowFormat.map(entries);
    } else if (value instanceof VariantVal variant) {
      return NODES.rawValueNode(new RawValue(variant.toJson(ZoneOffset.UTC)));
    }
    return RowFormat.scalar(value);
  }
}
