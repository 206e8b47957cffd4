package dev.flinkdelta.catalogs.internal.hive;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.core.internal.storage.HadoopSettings;
import java.io.IOException;
import java.net.URI;
import java.security.PrivilegedExceptionAction;
import java.util.Map;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SaslPropertiesResolver;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.transport.TSSLTransportFactory;
import org.apache.thrift.transport.TSaslClientTransport;
import org.apache.thrift.transport.TSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportException;
import org.apache.thrift.transport.layered.TFramedTransport;

/** Opens a connection to one server of a Hive metastore, with TLS and Kerberos if it asks. */
final class HiveTransports {
  private static final int CONNECT_TIMEOUT_MILLIS = 10_000;

  private HiveTransports() {}

  static TTransport open(HiveServer server, URI uri) throws TTransportException, IOException {
    TSocket socket = socket(server, uri);
    try {
      String principal = server.principal();
      if (principal != null) {
        return logIn(server, socket, SecurityUtil.getServerPrincipal(principal, host(uri)));
      }
      if (!socket.isOpen()) {
        socket.open();
      }
      return server.framed() ? new TFramedTransport(socket) : socket;
    } catch (TTransportException | IOException | RuntimeException e) {
      socket.close();
      throw e;
    }
  }

  /** {@link URI#getHost} has no answer for a name with an underscore, as containers often have. */
  private static String host(URI uri) {
    return uri.getAuthority().substring(0, uri.getAuthority().lastIndexOf(':'));
  }

  private static TSocket socket(HiveServer server, URI uri) throws TTransportException {
    String host = host(uri);
    int port = Integer.parseInt(uri.getAuthority().substring(host.length() + 1));
    int timeout = (int) Math.min(Integer.MAX_VALUE, server.timeout().toMillis());
    HiveServer.Tls tls = server.tls();
    if (tls == null) {
      TSocket plain = new TSocket(host, port);
      plain.setConnectTimeout(CONNECT_TIMEOUT_MILLIS);
      plain.setSocketTimeout(timeout);
      return plain;
    }
    TSocket secure;
    if (tls.trustStore().isEmpty()) {
      secure = TSSLTransportFactory.getClientSocket(host, port, timeout);
    } else {
      var trust = new TSSLTransportFactory.TSSLTransportParameters();
      trust.setTrustStore(tls.trustStore(), tls.password(), null, tls.storeType());
      secure = TSSLTransportFactory.getClientSocket(host, port, timeout, trust);
    }
    // Thrift does not check that the certificate is this host's.
    SSLSocket socket = (SSLSocket) secure.getSocket();
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    socket.setSSLParameters(parameters);
    return secure;
  }

  /** Uses the process's Hadoop login, which comes from Flink's keytab or from the ticket cache. */
  private static TTransport logIn(HiveServer server, TSocket socket, String principal)
      throws TTransportException, IOException {
    Configuration hadoop = HadoopSettings.of("file", Map.of());
    if (!UserGroupInformation.isSecurityEnabled()
        && SecurityUtil.getAuthenticationMethod(hadoop)
            == UserGroupInformation.AuthenticationMethod.KERBEROS) {
      // Hadoop itself looks only on the class path, and not in HADOOP_CONF_DIR.
      UserGroupInformation.setConfiguration(hadoop);
    }
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    if (!user.hasKerberosCredentials()) {
      throw new DeltaException(
          "Cannot log in to %s: it asks for Kerberos, and this process has no ticket. Set hadoop.security.authentication to kerberos in core-site.xml, and give Flink security.kerberos.login.keytab or run kinit."
              .formatted(server));
    }
    user.checkTGTAndReloginFromKeytab();
    String[] parts = principal.split("[/@]", -1);
    Map<String, String> protection =
        SaslPropertiesResolver.getInstance(hadoop).getDefaultProperties();
    TTransport sasl =
        new TSaslClientTransport("GSSAPI", null, parts[0], parts[1], protection, null, socket);
    PrivilegedExceptionAction<TTransport> handshake =
        () -> {
          try {
            sasl.open();
            return sasl;
          } catch (TTransportException e) {
            throw new IOException("The Kerberos handshake failed: " + e.getMessage(), e);
          }
        };
    try {
      return user.doAs(handshake);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("The Kerberos handshake was interrupted.", e);
    }
  }
}
