/**
 * Chooses small files, rewrites them into large ones, and commits the result while other writers
 * delete rows from them.
 */
package dev.flinkdelta.rows.internal.compact;
