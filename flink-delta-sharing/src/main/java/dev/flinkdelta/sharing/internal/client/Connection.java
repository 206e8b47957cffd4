package dev.flinkdelta.sharing.internal.client;

import dev.flinkdelta.core.internal.log.TableRef;
import java.io.Serializable;
import java.time.Duration;

/**
 * How to reach a sharing server. It travels in the job graph, and never into state.
 *
 * @param profile as it was when the job was planned
 */
record Connection(
    TableRef profileFile,
    Profile profile,
    SharingOptions.Format format,
    int maxRetries,
    Duration minBackoff,
    Duration timeout)
    implements Serializable {}
