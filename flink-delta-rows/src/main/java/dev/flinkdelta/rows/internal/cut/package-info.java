/** Stores cuts: the versions of all of a mirrored database's tables at one checkpoint. */
package dev.flinkdelta.rows.internal.cut;
