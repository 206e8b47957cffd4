/** Compacts and vacuums a sink's tables in the background while the stream runs. */
package dev.flinkdelta.sink.internal.upkeep;
