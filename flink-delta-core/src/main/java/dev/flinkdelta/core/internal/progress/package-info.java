/**
 * What a table's log says of its completeness: its writers' watermarks, and finished partitions.
 */
package dev.flinkdelta.core.internal.progress;
