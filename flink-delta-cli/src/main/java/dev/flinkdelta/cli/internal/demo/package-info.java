/**
 * The {@code demo} subcommand's tour, which crashes a stream and checks that each event arrived
 * once.
 */
package dev.flinkdelta.cli.internal.demo;
