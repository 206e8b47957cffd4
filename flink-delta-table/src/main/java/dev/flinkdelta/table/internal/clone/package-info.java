/** SHALLOW and DEEP CLONE: what a clone takes from its source, and the job that copies files. */
package dev.flinkdelta.table.internal.clone;
