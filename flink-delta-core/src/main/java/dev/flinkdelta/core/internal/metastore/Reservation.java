package dev.flinkdelta.core.internal.metastore;

import dev.flinkdelta.core.internal.log.TableRef;
import java.util.Map;

/**
 * The place of a managed table that is yet to be created.
 *
 * @param table the handle through which version 0 is committed, and read until it is registered
 * @param properties what version 0 must have; {@code delta.feature.*} entries ask for features
 */
public record Reservation(TableRef table, Map<String, String> properties) {}
