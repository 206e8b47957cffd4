/** What a program implements to hear that a partition is done. */
package dev.flinkdelta.sink.partition;
