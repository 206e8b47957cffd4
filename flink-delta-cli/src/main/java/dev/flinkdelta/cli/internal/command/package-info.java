/** The command line: one class for each subcommand, parsed by picocli. */
package dev.flinkdelta.cli.internal.command;
