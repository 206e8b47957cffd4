package dev.flinkdelta.core.internal.action;

import java.io.Serializable;

/** One line of a commit, or one row of a checkpoint. */
public sealed interface Action extends Serializable
    permits FileAction, Metadata, Protocol, SetTransaction, DomainMetadata, CommitInfo, Sidecar {}
