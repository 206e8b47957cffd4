/**
 * The exceptions that this library throws. All extend {@link dev.flinkdelta.core.DeltaException}.
 *
 * <p>These classes are public API, and code that uses them keeps working in every later release.
 * They lack Flink's {@code Public} annotation only because this module does not depend on Flink.
 */
package dev.flinkdelta.core;
