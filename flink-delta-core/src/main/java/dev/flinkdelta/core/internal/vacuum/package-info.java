/**
 * VACUUM, which deletes the files that no retained version needs. {@code VacuumPlan} decides which
 * those are, whether one thread or a Flink job does the deleting.
 */
package dev.flinkdelta.core.internal.vacuum;
