/** Reads and writes deletion vectors in the protocol's formats. */
package dev.flinkdelta.core.internal.dv;
