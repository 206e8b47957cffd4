/**
 * Every guess about Flink that no API backs: the texts of its errors, the names of its planner's
 * classes and operators, and its call stack. Check these first on a new release of Flink.
 */
package dev.flinkdelta.table.internal.flink;
