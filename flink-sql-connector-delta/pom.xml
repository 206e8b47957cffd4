<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.flinkdelta</groupId>
    <artifactId>flink-delta-parent</artifactId>
    <version>0.4.1</version>
  </parent>

  <artifactId>flink-sql-connector-delta</artifactId>
  <name>flink-delta: SQL connector</name>
  <description>The shaded jars for a cluster's lib folder.</description>

  <dependencies>
    <!-- Optional, so that a project which depends on a shaded jar gets nothing twice. -->
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-sharing</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-cdc</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-filesystems</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-catalogs</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.flinkdelta</groupId>
      <artifactId>flink-delta-iceberg</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-table-api-java-bridge</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>0.26.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <configuration>
          <artifactSet>
            <!-- Flink has these, or only compilers read them. -->
            <excludes>
              <exclude>org.slf4j:*</exclude>
              <exclude>org.xerial.snappy:*</exclude>
              <exclude>org.jspecify:*</exclude>
              <exclude>com.google.code.findbugs:*</exclude>
              <exclude>javax.annotation:*</exclude>
            </excludes>
          </artifactSet>
          <filters>
            <filter>
              <artifact>*:*</artifact>
              <excludes>
                <exclude>module-info.class</exclude>
                <exclude>META-INF/versions/**</exclude>
                <exclude>META-INF/maven/**</exclude>
                <exclude>META-INF/native-image/**</exclude>
                <exclude>META-INF/proguard/**</exclude>
                <exclude>META-INF/services/reactor.*</exclude>
                <exclude>META-INF/services/jakarta.*</exclude>
                <exclude>webapps/**</exclude>
                <exclude>*.java</exclude>
                <exclude>META-INF/INDEX.LIST</exclude>
                <!-- It names a class from before relocation, which only adds to the user agent. -->
                <exclude>software/amazon/awssdk/services/s3/execution.interceptors</exclude>
                <exclude>META-INF/DEPENDENCIES</exclude>
                <exclude>META-INF/*.SF</exclude>
                <exclude>META-INF/*.RSA</exclude>
                <!-- These would replace parts of the JDK for the whole cluster. -->
                <exclude>META-INF/services/java.*</exclude>
                <exclude>META-INF/services/javax.*</exclude>
                <exclude>META-INF/services/sun.*</exclude>
              </excludes>
            </filter>
            <!-- The sharing server is part of the command; a cluster needs only the client. -->
            <filter>
              <artifact>dev.flinkdelta:flink-delta-sharing</artifact>
              <excludes>
                <exclude>dev/flinkdelta/sharing/internal/server/**</exclude>
              </excludes>
            </filter>
          </filters>
          <!-- Not Zstandard: its native code finds its classes by name. -->
          <relocations>
            <relocation>
              <pattern>org.apache.parquet</pattern>
              <shadedPattern>dev.flinkdelta.shaded.org.apache.parquet</shadedPattern>
            </relocation>
            <relocation>
              <pattern>shaded.parquet</pattern>
              <shadedPattern>dev.flinkdelta.shaded.shaded.parquet</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.fasterxml</pattern>
              <shadedPattern>dev.flinkdelta.shaded.com.fasterxml</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.roaringbitmap</pattern>
              <shadedPattern>dev.flinkdelta.shaded.org.roaringbitmap</shadedPattern>
            </relocation>
            <relocation>
              <pattern>de.siegmar</pattern>
              <shadedPattern>dev.flinkdelta.shaded.de.siegmar</shadedPattern>
            </relocation>
            <relocation>
              <pattern>io.airlift</pattern>
              <shadedPattern>dev.flinkdelta.shaded.io.airlift</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.locationtech</pattern>
              <shadedPattern>dev.flinkdelta.shaded.org.locationtech</shadedPattern>
            </relocation>
            <relocation>
              <pattern>org.apache.commons.pool</pattern>
              <shadedPattern>dev.flinkdelta.shaded.org.apache.commons.pool</shadedPattern>
            </relocation>
          </relocations>
          <transformers>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
            <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheLicenseResourceTransformer"/>
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>META-INF/NOTICE</resource>
            </transformer>
            <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
              <resource>META-INF/NOTICE.txt</resource>
            </transformer>
            <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
              <resource>META-INF/LICENSE</resource>
              <file>../LICENSE</file>
            </transformer>
          </transformers>
        </configuration>
        <executions>
          <!-- The thin jar comes last, because it replaces the jar that the others start from. -->
          <execution>
            <id>bundle</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <shadedArtifactAttached>true</shadedArtifactAttached>
              <shadedClassifierName>bundle</shadedClassifierName>
              <artifactSet>
                <!-- These are in the jar of the catalogs. -->
                <excludes combine.children="append">
                  <exclude>dev.flinkdelta:flink-delta-catalogs</exclude>
                  <exclude>io.unitycatalog:*</exclude>
                  <exclude>org.openapitools:*</exclude>
                  <exclude>com.fasterxml.jackson.datatype:*</exclude>
                  <exclude>org.apache.hive:*</exclude>
                  <exclude>org.apache.thrift:*</exclude>
                  <exclude>software.amazon.awssdk:glue</exclude>
                  <exclude>software.amazon.awssdk:aws-json-protocol</exclude>
                  <!-- These are in the jar for Iceberg. -->
                  <exclude>dev.flinkdelta:flink-delta-iceberg</exclude>
                  <exclude>org.apache.iceberg:*</exclude>
                  <exclude>org.apache.avro:*</exclude>
                  <exclude>com.github.ben-manes.caffeine:*</exclude>
                </excludes>
              </artifactSet>
              <!-- Not Hadoop: its class names are in users' files and in its wire protocol. -->
              <relocations combine.children="append">
                <relocation>
                  <pattern>software.amazon</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.software.amazon</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.io.netty</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.reactivestreams</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.reactivestreams</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.http</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.http</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.codec</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.commons.codec</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.io</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.commons.io</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.lang3</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.commons.lang3</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.logging</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.commons.logging</shadedPattern>
                </relocation>
              </relocations>
              <transformers combine.children="append">
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/THIRD-PARTY</resource>
                  <file>src/notices/bundle.txt</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
          <!-- It goes beside either other jar, and takes Jackson and the core from that one. -->
          <execution>
            <id>catalogs</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <shadedArtifactAttached>true</shadedArtifactAttached>
              <shadedClassifierName>catalogs</shadedClassifierName>
              <artifactSet>
                <includes>
                  <include>dev.flinkdelta:flink-delta-catalogs</include>
                  <include>io.unitycatalog:*</include>
                  <include>org.openapitools:*</include>
                  <include>com.fasterxml.jackson.datatype:*</include>
                  <include>org.apache.hive:*</include>
                  <include>org.apache.thrift:*</include>
                  <!-- The thin jar has no AWS SDK. The bundle has the same classes, so either copy serves. -->
                  <include>software.amazon.*:*</include>
                  <include>org.reactivestreams:*</include>
                  <include>org.apache.httpcomponents:*</include>
                  <include>commons-codec:*</include>
                  <include>commons-logging:*</include>
                </includes>
                <excludes combine.children="append">
                  <exclude>software.amazon.awssdk:s3*</exclude>
                  <exclude>software.amazon.awssdk:arns</exclude>
                  <exclude>software.amazon.awssdk:aws-xml-protocol</exclude>
                  <exclude>software.amazon.awssdk:crt-core</exclude>
                  <exclude>software.amazon.awssdk:netty-nio-client</exclude>
                </excludes>
              </artifactSet>
              <filters combine.children="append">
                <filter>
                  <artifact>org.apache.hive:*</artifact>
                  <includes>
                    <include>org/apache/hadoop/hive/metastore/api/*</include>
                    <include>org/apache/hadoop/hive/metastore/utils/StringUtils.class</include>
                    <include>META-INF/NOTICE</include>
                  </includes>
                  <excludes>
                    <exclude>**/ThriftHiveMetastore$Async*</exclude>
                    <exclude>**/ThriftHiveMetastore$Processor*</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>software.amazon.awssdk:*</artifact>
                  <excludes>
                    <exclude>codegen-resources/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <!-- Text is relocated too. Wider patterns would change Unity's table properties, and the
                   names of Hive's formats that we store in the metastore. -->
              <relocations combine.children="append">
                <relocation>
                  <pattern>io.unitycatalog.client</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.io.unitycatalog.client</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.hadoop.hive.metastore.api</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.hadoop.hive.metastore.api</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.hadoop.hive.metastore.utils</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.hadoop.hive.metastore.utils</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.openapitools</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.openapitools</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.thrift</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.thrift</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.facebook.fb303</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.com.facebook.fb303</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>software.amazon</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.software.amazon</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.reactivestreams</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.reactivestreams</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.http</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.http</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.codec</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.commons.codec</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.commons.logging</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.commons.logging</shadedPattern>
                </relocation>
              </relocations>
              <transformers combine.children="append">
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/THIRD-PARTY</resource>
                  <file>src/notices/catalogs.txt</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
          <!-- It also goes beside either other jar, and shares no name with Iceberg's own connector. -->
          <execution>
            <id>iceberg</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <shadedArtifactAttached>true</shadedArtifactAttached>
              <shadedClassifierName>iceberg</shadedClassifierName>
              <artifactSet>
                <includes>
                  <include>dev.flinkdelta:flink-delta-iceberg</include>
                  <include>org.apache.iceberg:*</include>
                  <include>org.apache.avro:*</include>
                  <include>com.github.ben-manes.caffeine:*</include>
                </includes>
              </artifactSet>
              <relocations combine.children="append">
                <relocation>
                  <pattern>org.apache.iceberg</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.iceberg</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.avro</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.org.apache.avro</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.github.benmanes</pattern>
                  <shadedPattern>dev.flinkdelta.shaded.com.github.benmanes</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>iceberg-build</pattern>
                  <shadedPattern>flink-delta-iceberg-build</shadedPattern>
                </relocation>
              </relocations>
              <transformers combine.children="append">
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/THIRD-PARTY</resource>
                  <file>src/notices/iceberg.txt</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
          <execution>
            <id>thin</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <artifactSet>
                <includes>
                  <include>dev.flinkdelta:*</include>
                  <include>org.apache.parquet:*</include>
                  <include>com.fasterxml.jackson.core:*</include>
                  <include>org.roaringbitmap:*</include>
                  <include>io.airlift:*</include>
                  <include>org.locationtech.jts:*</include>
                  <include>commons-pool:*</include>
                  <include>com.github.luben:*</include>
                  <include>de.siegmar:*</include>
                </includes>
                <excludes combine.children="append">
                  <exclude>dev.flinkdelta:flink-delta-iceberg</exclude>
                  <exclude>dev.flinkdelta:flink-delta-catalogs</exclude>
                </excludes>
              </artifactSet>
              <transformers combine.children="append">
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/THIRD-PARTY</resource>
                  <file>src/notices/thin.txt</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Or a second build would shade the first one's result. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <excludeGroupIds>dev.flinkdelta</excludeGroupIds>
              <outputFile>${project.build.directory}/libraries.txt</outputFile>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <jar.stem>${project.build.directory}/${project.build.finalName}</jar.stem>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <!-- The tests read the finished jars. -->
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
