package dev.flinkdelta.sharing.internal.server.files;

import java.time.Instant;

/** Makes the URLs of one answer. One thread uses it. */
public interface UrlMaker {
  /**
   * Returns the URL of a file, given its name in {@link AllowedFolders}. It needs no escaping in
   * JSON.
   */
  byte[] url(byte[] name);

  /** Returns when the first of these URLs stops working. */
  Instant expiry();
}
