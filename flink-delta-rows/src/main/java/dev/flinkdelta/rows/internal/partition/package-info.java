/** The time of a partition, and what follows from it: when it is done, and when it expires. */
package dev.flinkdelta.rows.internal.partition;
