/** The interactive SQL prompt, with line editing, history and completion. */
package dev.flinkdelta.cli.internal.prompt;
