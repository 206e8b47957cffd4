/** The entry point of the {@code flink-delta} command. */
package dev.flinkdelta.cli;
