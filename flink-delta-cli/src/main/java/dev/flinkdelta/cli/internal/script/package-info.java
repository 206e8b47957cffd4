/**
 * Splits a script into statements, runs each to its end, and says how to resume a stopped stream.
 */
package dev.flinkdelta.cli.internal.script;
