package dev.flinkdelta.core.internal.storage;

import com.google.cloud.hadoop.util.AccessTokenProvider;
import org.apache.hadoop.conf.Configured;

/** Hands Google's connector the access token of the options. The connector creates it by name. */
public final class GcsAccessTokenProvider extends Configured implements AccessTokenProvider {
  @Override
  public AccessToken getAccessToken() {
    return new AccessToken(getConf().getTrimmed(GcsConnector.ACCESS_TOKEN), null);
  }

  @Override
  public void refresh() {
    // A renewed token comes with new options, and so with a new client.
  }
}
