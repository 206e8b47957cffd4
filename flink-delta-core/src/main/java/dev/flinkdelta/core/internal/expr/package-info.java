/** Predicates that can be judged from a column's bounds, to skip files, row groups and pages. */
package dev.flinkdelta.core.internal.expr;
