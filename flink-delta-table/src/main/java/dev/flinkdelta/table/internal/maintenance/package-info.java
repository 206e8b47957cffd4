/** OPTIMIZE and VACUUM as batch jobs, and the figures that tell when a table needs them. */
package dev.flinkdelta.table.internal.maintenance;
