/**
 * Decides which schema, key and write mode a job's files are written for, and checks them again
 * when the table changes under the job.
 */
package dev.flinkdelta.sink.internal.plan;
