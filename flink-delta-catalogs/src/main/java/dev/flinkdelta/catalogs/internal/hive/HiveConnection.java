package dev.flinkdelta.catalogs.internal.hive;

import dev.flinkdelta.core.DeltaException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TCompactProtocol;
import org.apache.thrift.protocol.TProtocolException;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a Hive metastore, opened at its first use. When it breaks, the call is repeated
 * on a new connection to the next server.
 */
final class HiveConnection implements AutoCloseable {
  private static final int ROUNDS = 4;
  private static final long FIRST_PAUSE_MILLIS = 250;

  private final HiveServer server;
  private ThriftHiveMetastore.@Nullable Client client;
  private int current;

  /** One or more requests, which are safe to send again. */
  interface Call<T> {
    T on(ThriftHiveMetastore.Client hive) throws TException;
  }

  HiveConnection(HiveServer server) {
    this.server = server;
  }

  /** Runs a call. The action says what it does, to follow "Cannot" in an error. */
  synchronized <T> T call(String action, Call<T> call) {
    int servers = server.uris().size();
    for (int attempt = 1; ; attempt++) {
      try {
        return call.on(connected());
      } catch (TTransportException | IOException e) {
        close();
        current = (current + 1) % servers;
        if (attempt == ROUNDS * servers) {
          throw new DeltaException(
              "Cannot %s: %s does not answer (%s). Check that it runs, and that hive-site.xml has its settings for SASL and TLS."
                  .formatted(action, server, e.getMessage()),
              e);
        } else if (attempt % servers == 0) {
          pause(FIRST_PAUSE_MILLIS << (attempt / servers - 1), action);
        }
      } catch (TException e) {
        if (e instanceof TProtocolException || e instanceof TApplicationException) {
          // Part of a reply may be unread, and would be taken for the next one.
          close();
        }
        throw new DeltaException(
            "Cannot %s: %s answered: %s".formatted(action, server, e.getMessage()), e);
      }
    }
  }

  static String userName() {
    try {
      return UserGroupInformation.getCurrentUser().getShortUserName();
    } catch (IOException e) {
      throw new DeltaException("Hadoop cannot tell who the user is. Set HADOOP_USER_NAME.", e);
    }
  }

  private ThriftHiveMetastore.Client connected() throws TException, IOException {
    if (client != null) {
      return client;
    }
    TTransport transport = HiveTransports.open(server, server.uris().get(current));
    ThriftHiveMetastore.Client opened =
        new ThriftHiveMetastore.Client(
            server.compact() ? new TCompactProtocol(transport) : new TBinaryProtocol(transport));
    client = opened;
    if (server.principal() == null && server.sendsUser()) {
      opened.set_ugi(userName(), List.of());
    }
    return opened;
  }

  private static void pause(long millis, String action) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DeltaException("Cannot " + action + ": the thread was interrupted.", e);
    }
  }

  @Override
  public synchronized void close() {
    if (client != null) {
      client.getInputProtocol().getTransport().close();
      client = null;
    }
  }
}
