<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flinkdelta</groupId>
    <artifactId>flink-delta-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>flink-delta-catalogs</artifactId>
  <description>The metastores that keep the names of tables, with no Flink in them.</description>

  <dependencies>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.unitycatalog</groupId>
      <artifactId>unitycatalog-client</artifactId>
      <version>0.6.0</version>
      <exclusions>
        <!-- Flink chooses where logs go. -->
        <exclusion>
          <groupId>org.apache.logging.log4j</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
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
