/** Writes and reads the statistics that the log keeps for each data file. */
package dev.flinkdelta.core.internal.stats;
