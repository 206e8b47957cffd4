/**
 * The Flink cluster that runs inside the command's process, and the environments that submit jobs
 * to it.
 */
package dev.flinkdelta.cli.internal.cluster;
