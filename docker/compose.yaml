name: flink-delta

x-flink: &flink
  build:
    context: ..
    dockerfile: docker/Dockerfile
  volumes:
    - checkpoints:/checkpoints
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      rest.address: jobmanager
      taskmanager.numberOfTaskSlots: 4
      execution.checkpointing.dir: file:///checkpoints

services:
  jobmanager:
    <<: *flink
    command: jobmanager
    ports:
      - 127.0.0.1:8081:8081
    depends_on: [kafka, minio]

  taskmanager:
    <<: *flink
    command: taskmanager
    depends_on: [jobmanager]

  kafka:
    image: apache/kafka:4.1.2
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1

  minio:
    image: minio/minio:RELEASE.2025-01-20T14-49-07Z
    # A folder at the top of MinIO's disk is a bucket.
    entrypoint: [sh, -c, mkdir -p /data/lake && exec minio server /data]
    environment:
      MINIO_ROOT_USER: flink-delta
      MINIO_ROOT_PASSWORD: walk-through-secret
      MINIO_UPDATE: "off"
    ports:
      - 127.0.0.1:9000:9000

volumes:
  checkpoints:
