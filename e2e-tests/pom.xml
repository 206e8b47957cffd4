<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flinkdelta</groupId>
    <artifactId>flink-delta-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>e2e-tests</artifactId>
  <name>flink-delta: end-to-end tests</name>
  <description>Checks against Spark and Delta Kernel, and the SQL of the manual.</description>

  <properties>
    <unpublished>true</unpublished>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-catalogs</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-catalogs</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-format</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-sql-gateway</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-test-utils</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.parquet</groupId>
      <artifactId>parquet-avro</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.trino.tpch</groupId>
      <artifactId>tpch</artifactId>
      <version>1.2</version>
      <scope>test</scope>
    </dependency>
    <!-- Only to be built first: it runs in its own JVM, on its own class path. -->
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>e2e-engines</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
