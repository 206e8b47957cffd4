/** Turns a table's snapshot and commits into splits, in the order in which they are read. */
package dev.flinkdelta.source.internal.plan;
