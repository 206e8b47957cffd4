/** Decides from partition values and statistics which files a predicate can skip. */
package dev.flinkdelta.core.internal.scan;
