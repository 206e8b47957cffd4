/** The messages between the enumerator and its readers, other than splits. */
package dev.flinkdelta.source.internal.event;
