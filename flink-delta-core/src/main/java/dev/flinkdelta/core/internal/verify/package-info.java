/**
 * Finds the files of a table that are missing or damaged, and never mistakes a failing store for
 * that.
 */
package dev.flinkdelta.core.internal.verify;
