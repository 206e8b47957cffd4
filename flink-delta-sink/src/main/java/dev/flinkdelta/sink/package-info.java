/** The DataStream API for writing. Start at {@link dev.flinkdelta.sink.DeltaSink}. */
package dev.flinkdelta.sink;
