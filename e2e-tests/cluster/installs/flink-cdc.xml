<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.flinkdelta.installs</groupId>
  <artifactId>flink-cdc</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <description>Flink CDC's source connectors for PostgreSQL and MySQL, with their drivers.</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-postgres-cdc</artifactId>
      <version>${release}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-mysql-cdc</artifactId>
      <version>${release}</version>
    </dependency>
  </dependencies>
</project>
