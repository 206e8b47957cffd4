jobmanager.rpc.address: 127.0.0.1
jobmanager.rpc.port: $RPC
jobmanager.bind-host: 127.0.0.1
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.port: $REST
sql-gateway.endpoint.rest.address: 127.0.0.1
sql-gateway.endpoint.rest.bind-address: 127.0.0.1
sql-gateway.endpoint.rest.port: $GATEWAY
execution.target: remote
execution.checkpointing.dir: file://$FOLDER/checkpoints
parallelism.default: 2
restart-strategy.type: none
table.local-time-zone: UTC

# Flink's start script would work these out from the size of the process.
taskmanager.numberOfTaskSlots: $SLOTS
taskmanager.cpu.cores: 2.0
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 256m
taskmanager.memory.task.heap.size: 1g
taskmanager.memory.task.off-heap.size: 0b
taskmanager.memory.managed.size: 1536m
taskmanager.memory.network.min: 128m
taskmanager.memory.network.max: 128m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
taskmanager.network.sort-shuffle.min-buffers: 64

# A dead process is noticed at once, and a slow one is given time.
heartbeat.interval: 500 ms
heartbeat.timeout: 2 min
pekko.ask.timeout: 1 min
cluster.registration.error-delay: 200 ms
cluster.registration.refused-registration-delay: 200 ms
web.refresh-interval: 50 ms
rest.cache.checkpoint-statistics.timeout: 0 ms
# A job waits for a new TaskManager, and does not restart over and over until it is there.
resourcemanager.standalone.start-up-time: 2 h
# A session would end after ten minutes without a statement.
sql-gateway.session.idle-timeout: 0 ms
