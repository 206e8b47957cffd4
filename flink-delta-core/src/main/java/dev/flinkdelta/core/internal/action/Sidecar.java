package dev.flinkdelta.core.internal.action;

import java.util.Map;

/** A file that holds some of a v2 checkpoint's file actions. */
public record Sidecar(String path, long size, long modificationTime, Map<String, String> tags)
    implements Action {}
