package dev.flinkdelta.sharing.internal.server.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkdelta.core.DeltaException;
import dev.flinkdelta.sharing.internal.server.config.ServerConfig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/** Loads a certificate and its key from PEM files, or has the JDK make a self-signed pair. */
final class ServerCertificate {
  private static final Pattern KEY =
      Pattern.compile("-----BEGIN (ENCRYPTED )?PRIVATE KEY-----([^-]+)-----END");

  /** Java requires a password, although the key store exists only in memory. */
  private static final String STORE_PASSWORD = "unused";

  private ServerCertificate() {}

  static SslContextFactory.Server of(ServerConfig.Ssl ssl, String host) {
    SslContextFactory.Server factory = new SslContextFactory.Server();
    Path certificate = ssl.certificate();
    Path key = ssl.key();
    try {
      factory.setKeyStore(
          certificate == null || key == null
              ? selfSigned(host)
              : load(certificate, key, ssl.password()));
    } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
      throw new DeltaException(ssl.place() + ": 'ssl' cannot be used: " + e.getMessage() + ".", e);
    }
    factory.setKeyStorePassword(STORE_PASSWORD);
    return factory;
  }

  private static KeyStore load(Path certificateFile, Path keyFile, @Nullable Path passwordFile)
      throws IOException, GeneralSecurityException {
    Certificate[] chain;
    try (InputStream in = Files.newInputStream(certificateFile)) {
      chain =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(in)
              .toArray(Certificate[]::new);
    }
    Matcher pem = KEY.matcher(new String(Files.readAllBytes(keyFile), US_ASCII));
    if (chain.length == 0) {
      throw new IOException(certificateFile + " holds no certificate");
    } else if (!pem.find()) {
      throw new IOException(
          keyFile + " holds no PKCS #8 key. Convert it with 'openssl pkcs8 -topk8 -nocrypt'");
    }
    byte[] der = Base64.getMimeDecoder().decode(pem.group(2));
    PrivateKey key =
        KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm())
            .generatePrivate(
                pem.group(1) == null ? new PKCS8EncodedKeySpec(der) : decrypt(der, passwordFile));
    checkPair(chain[0], key);
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setKeyEntry("server", key, STORE_PASSWORD.toCharArray(), chain);
    return store;
  }

  /**
   * Checks that the key belongs to the certificate. Otherwise the server would start, and then fail
   * every handshake.
   */
  private static void checkPair(Certificate certificate, PrivateKey key)
      throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "RSA" -> "SHA256withRSA";
              case "EC" -> "SHA256withECDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    if (!signature.verify(signed)) {
      throw new GeneralSecurityException("the key does not belong to the first certificate");
    }
  }

  private static PKCS8EncodedKeySpec decrypt(byte[] der, @Nullable Path passwordFile)
      throws IOException, GeneralSecurityException {
    if (passwordFile == null) {
      throw new IOException("the key is encrypted. Set 'certificatePasswordFile'");
    }
    char[] password = Files.readString(passwordFile).replaceFirst("\\R$", "").toCharArray();
    EncryptedPrivateKeyInfo info = new EncryptedPrivateKeyInfo(der);
    // PBES2 names its cipher only in its parameters.
    String algorithm =
        info.getAlgName().startsWith("PBEWith")
            ? info.getAlgName()
            : info.getAlgParameters().toString();
    Cipher cipher = Cipher.getInstance(algorithm);
    cipher.init(
        Cipher.DECRYPT_MODE,
        SecretKeyFactory.getInstance(algorithm).generateSecret(new PBEKeySpec(password)),
        info.getAlgParameters());
    try {
      return info.getKeySpec(cipher);
    } catch (GeneralSecurityException e) {
      throw new GeneralSecurityException("the password does not open the key", e);
    }
  }

  private static KeyStore selfSigned(String host) throws IOException, GeneralSecurityException {
    Path folder = Files.createTempDirectory("flink-delta-tls");
    Path file = folder.resolve("store.p12");
    try {
      Process keytool =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                  "-genkeypair",
                  "-keyalg",
                  "EC",
                  "-validity",
                  "3650",
                  "-dname",
                  "CN=" + host,
                  "-keystore",
                  file.toString(),
                  "-storepass",
                  STORE_PASSWORD)
              .redirectErrorStream(true)
              .start();
      String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
      if (keytool.onExit().join().exitValue() != 0) {
        throw new IOException("keytool failed: " + output.strip());
      }
      return KeyStore.getInstance(file.toFile(), STORE_PASSWORD.toCharArray());
    } finally {
      Files.deleteIfExists(file);
      Files.delete(folder);
    }
  }
}
