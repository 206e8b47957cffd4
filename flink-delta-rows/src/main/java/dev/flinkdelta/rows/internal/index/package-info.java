/**
 * The key index, which finds the file and position of the row that has a primary key. It is a cache
 * on local disk, and is never part of a checkpoint.
 */
package dev.flinkdelta.rows.internal.index;
