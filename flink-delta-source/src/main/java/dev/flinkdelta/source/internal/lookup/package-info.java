/** Answers lookup joins from a copy of the table on the heap. */
package dev.flinkdelta.source.internal.lookup;
