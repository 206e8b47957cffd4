package dev.flinkdelta.core.internal.action;

/** A file that holds some of a v2 checkpoint's file actions. */
public record Sidecar(String path) implements Action {}
