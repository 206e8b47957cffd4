/**
 * The sink behind both the DataStream builder and SQL. {@code SinkTopology} wires together the
 * parts in the subpackages.
 */
package dev.flinkdelta.sink.internal;
