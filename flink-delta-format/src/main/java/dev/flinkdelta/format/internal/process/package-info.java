/** Settings from the {@code config.yaml} of the Flink process that the code runs in. */
package dev.flinkdelta.format.internal.process;
