/** Records how far a stream with a {@code consumer-id} has come, and resumes it from there. */
package dev.flinkdelta.source.internal.consumer;
