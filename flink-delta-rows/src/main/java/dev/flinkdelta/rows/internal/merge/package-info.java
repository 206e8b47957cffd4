/**
 * Merge engines, which say what a change does to its key's current row. Their names and meanings
 * are Paimon's.
 */
@NullMarked
package dev.flinkdelta.rows.internal.merge;

import org.jspecify.annotations.NullMarked;
