/** Threads for work in the background. */
package dev.flinkdelta.core.internal.thread;
