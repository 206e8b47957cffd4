# Flink with the Delta bundle and the Kafka connector. The context is the root of the checkout.
FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn -B -q -Dquick -DskipTests -pl flink-sql-connector-delta -am package \
    && mvn -B -q -N -Dquick dependency:copy -DoutputDirectory=/jars \
        -Dartifact=org.apache.flink:flink-sql-connector-kafka:5.0.0-2.2 \
    && cp flink-sql-connector-delta/target/*-bundle.jar /jars

FROM flink:2.2.1-java17
COPY --from=build --chown=flink:flink /jars/ /opt/flink/lib/
COPY --chown=flink:flink docker/sql/ /sql/
# A new volume takes the owner of the folder that it covers.
RUN install -d -o flink -g flink /checkpoints
