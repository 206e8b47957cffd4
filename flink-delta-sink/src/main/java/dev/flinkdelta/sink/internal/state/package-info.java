/**
 * What the sink keeps in checkpoints, and its serializers. Every later release must read these
 * bytes.
 */
package dev.flinkdelta.sink.internal.state;
