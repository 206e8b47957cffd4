package dev.flinkdelta.e2e.cluster.harness;

import dev.flinkdelta.e2e.servers.Ports;
import dev.flinkdelta.e2e.servers.Program;
import dev.flinkdelta.e2e.servers.Server;
import dev.flinkdelta.e2e.servers.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;

/** One Kafka broker, which is its own controller. */
public final class Kafka {
  private final String address;
  private final Admin admin;

  Kafka(Path folder) throws IOException, InterruptedException {
    int port = Ports.free();
    address = "127.0.0.1:" + port;
    Path data = Files.createDirectories(folder.resolve("data"));
    // All that Kafka's format command leaves for a single node.
    Files.writeString(
        data.resolve("meta.properties"),
        "version=1\nnode.id=1\ncluster.id=ZmxpbmstZGVsdGEtdGVzdA\n");
    Path settings = folder.resolve("server.properties");
    Files.writeString(
        settings,
        """
        process.roles=broker,controller
        node.id=1
        listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
        advertised.listeners=PLAINTEXT://%1$s
        controller.listener.names=CONTROLLER
        controller.quorum.voters=1@%2$s
        log.dirs=%3$s
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        broker.session.timeout.ms=60000
        log.cleaner.enable=false
        """
            .formatted(address, "127.0.0.1:" + Ports.free(), data));
    List<String> arguments =
        List.of("-Xmx768m", "-cp", Tools.path("kafka/lib") + "/*", "kafka.Kafka", "" + settings);
    Server.start(Program.java(arguments, Map.of(), folder.resolve("kafka.log"))).awaitPort(port);
    admin = Admin.create(Map.of("bootstrap.servers", address));
  }

  /** Returns Flink's connector, as an entry of a class path. */
  public static Path connector() {
    return Tools.path("kafka-connector/lib").resolve("*");
  }

  /** Returns the connector for a release of Flink. */
  public static Path connector(String release) {
    return release.startsWith("1.")
        ? Tools.path("kafka-connector-1.20/lib").resolve("*")
        : connector();
  }

  public String address() {
    return address;
  }

  public void createTopic(String name, int partitions)
      throws ExecutionException, InterruptedException {
    admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1))).all().get();
  }

  public KafkaProducer<String, String> producer() {
    return new KafkaProducer<>(
        Map.of("bootstrap.servers", address, "linger.ms", 20, "batch.size", 1 << 17),
        new StringSerializer(),
        new StringSerializer());
  }

  /** Returns how many records a group has read, as of its job's last completed checkpoint. */
  public long consumed(String group) throws ExecutionException, InterruptedException {
    return admin
        .listConsumerGroupOffsets(group)
        .partitionsToOffsetAndMetadata()
        .get()
        .values()
        .stream()
        .mapToLong(OffsetAndMetadata::offset)
        .sum();
  }
}
