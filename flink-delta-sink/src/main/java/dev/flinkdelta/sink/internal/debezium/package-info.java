/** Reads the JSON that Debezium writes, with or without its schemas. */
package dev.flinkdelta.sink.internal.debezium;
