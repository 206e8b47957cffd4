/** What a job needs to mirror a database with Flink CDC's source connectors. */
@NullMarked
package dev.flinkdelta.cdc;

import org.jspecify.annotations.NullMarked;
