<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.flinkdelta.installs</groupId>
  <artifactId>kafka-connector-1.20</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>The Kafka connector for Flink 1.20, with its libraries.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-kafka</artifactId>
      <version>${release}</version>
    </dependency>
  </dependencies>
</project>
