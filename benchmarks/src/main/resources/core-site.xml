<?xml version="1.0" encoding="UTF-8"?>
<!-- Every contender reaches the suite's own MinIO through Hadoop's S3A client, with these settings. -->
<configuration>
  <property>
    <name>fs.s3a.endpoint</name>
    <value>http://127.0.0.1:${benchmarks.store.port}</value>
  </property>
  <property>
    <name>fs.s3a.endpoint.region</name>
    <value>us-east-1</value>
  </property>
  <property>
    <name>fs.s3a.path.style.access</name>
    <value>true</value>
  </property>
  <property>
    <name>fs.s3a.aws.credentials.provider</name>
    <value>org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider</value>
  </property>
  <property>
    <name>fs.s3a.access.key</name>
    <value>benchmarks</value>
  </property>
  <property>
    <name>fs.s3a.secret.key</name>
    <value>benchmarks</value>
  </property>
  <!-- This connector's default, which the others get too. -->
  <property>
    <name>fs.s3a.multipart.size</name>
    <value>16M</value>
  </property>
  <property>
    <name>fs.s3a.buffer.dir</name>
    <value>${java.io.tmpdir}/uploads</value>
  </property>
</configuration>
