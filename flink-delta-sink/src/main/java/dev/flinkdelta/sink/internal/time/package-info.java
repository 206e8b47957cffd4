/** Records a sink's watermark in its tables, and marks and signals the partitions that are done. */
package dev.flinkdelta.sink.internal.time;
