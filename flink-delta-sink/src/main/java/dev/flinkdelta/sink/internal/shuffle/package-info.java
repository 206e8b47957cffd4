/** Spreads rows over the writers by partition, so that each checkpoint makes fewer files. */
package dev.flinkdelta.sink.internal.shuffle;
