/** The actions that make up a commit, such as {@code add} and {@code metaData}, and their JSON. */
package dev.flinkdelta.core.internal.action;
