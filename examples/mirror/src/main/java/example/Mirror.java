package example;

import dev.flinkdelta.cdc.DebeziumJson;
import java.net.URI;
import java.util.List;
import java.util.Properties;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.cdc.connectors.mysql.source.MySqlSource;
import org.apache.flink.cdc.connectors.postgres.source.PostgresSourceBuilder.PostgresIncrementalSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Mirrors every table of some databases into a warehouse, until it is stopped.
 *
 * <p>The arguments are the warehouse, then an address such as {@code mysql://user@host:3306/shop}
 * or {@code postgresql://user@host:5432/crm} for each database. The password is in the environment
 * variable {@code DB_PASSWORD}.
 */
public final class Mirror {
  private static final String PASSWORD = System.getenv().getOrDefault("DB_PASSWORD", "");

  private Mirror() {}

  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    if (!env.getCheckpointConfig().isCheckpointingEnabled()) {
      env.enableCheckpointing(10_000);
    }
    for (String address : List.of(args).subList(1, args.length)) {
      URI server = URI.create(address);
      String database = server.getPath().substring(1);
      env.fromSource(source(server, database), WatermarkStrategy.noWatermarks(), database)
          .uid(database + "-source")
          .sinkTo(DebeziumJson.sink(args[0]).build())
          .uid(database + "-sink");
    }
    env.execute("mirror");
  }

  private static Source<Tuple2<String, String>, ?, ?> source(URI server, String database) {
    return switch (server.getScheme()) {
      case "mysql" -> mysql(server, database);
      case "postgresql" -> postgres(server, database);
      default -> throw new IllegalArgumentException("Use mysql:// or postgresql://.");
    };
  }

  private static Source<Tuple2<String, String>, ?, ?> mysql(URI server, String database) {
    // MySQL 8 takes a password only over TLS, which the source and Debezium each ask for.
    return MySqlSource.<Tuple2<String, String>>builder()
        .hostname(server.getHost())
        .port(server.getPort())
        .username(server.getUserInfo())
        .password(PASSWORD)
        .serverTimeZone("UTC") // It must be the server's own.
        .jdbcProperties(property("useSSL", "true"))
        .databaseList(database)
        .tableList(database + "\\..*")
        .includeSchemaChanges(true) // Renames, drops and truncation.
        .debeziumProperties(property("database.ssl.mode", "preferred"))
        .deserializer(new DebeziumJson())
        .build();
  }

  private static Source<Tuple2<String, String>, ?, ?> postgres(URI server, String database) {
    return PostgresIncrementalSource.<Tuple2<String, String>>builder()
        .hostname(server.getHost())
        .port(server.getPort())
        .username(server.getUserInfo())
        .password(PASSWORD)
        .database(database)
        .schemaList("public")
        .tableList("public\\..*")
        .slotName("mirror_" + database)
        .decodingPluginName("pgoutput")
        // Changes made during the snapshot then come from the log. Merged into it, some get lost.
        .skipSnapshotBackfill(true)
        .debeziumProperties(property("truncate.handling.mode", "include"))
        .deserializer(new DebeziumJson())
        .build();
  }

  private static Properties property(String key, String value) {
    Properties properties = new Properties();
    properties.setProperty(key, value);
    return properties;
  }
}
