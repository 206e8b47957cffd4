/**
 * Describes a scan: its table, version, columns, filter and options. All of it is fixed when the
 * job is planned.
 */
package dev.flinkdelta.source.internal.spec;
