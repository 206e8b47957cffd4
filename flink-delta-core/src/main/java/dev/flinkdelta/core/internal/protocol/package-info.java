/**
 * The protocol features and table properties that we support, and the checks that refuse others.
 */
package dev.flinkdelta.core.internal.protocol;
