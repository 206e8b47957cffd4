CREATE CATALOG lake WITH (
  'type' = 'delta',
  'warehouse' = 's3://lake/warehouse',
  'fs.s3a.endpoint' = 'http://minio:9000',
  'fs.s3a.endpoint.region' = 'us-east-1',
  'fs.s3a.path.style.access' = 'true',
  'fs.s3a.access.key' = 'flink-delta',
  'fs.s3a.secret.key' = 'walk-through-secret'
);

USE CATALOG lake;

CREATE TEMPORARY TABLE topic (id BIGINT, product STRING, amount BIGINT) WITH (
  'connector' = 'kafka',
  'topic' = 'orders',
  'format' = 'json',
  'scan.startup.mode' = 'earliest-offset',
  'properties.bootstrap.servers' = 'kafka:9092'
);
