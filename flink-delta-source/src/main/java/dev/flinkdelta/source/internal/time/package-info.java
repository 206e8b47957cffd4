/** Emits event-time watermarks, and holds them back while older rows are still unread. */
package dev.flinkdelta.source.internal.time;
