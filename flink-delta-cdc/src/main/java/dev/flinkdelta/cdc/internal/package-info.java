/**
 * The sink {@code type: delta} of Flink CDC's pipelines. It only translates Flink CDC's events and
 * types, and the mirroring sink does the work.
 */
@NullMarked
package dev.flinkdelta.cdc.internal;

import org.jspecify.annotations.NullMarked;
