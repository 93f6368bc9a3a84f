import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Turns a PEM bundle into a trust store, which is all that Bazel's JVM reads. */
class TrustStore {
  public static void main(String[] paths) throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    try (var bundle = new FileInputStream(paths[0]); var output = new FileOutputStream(paths[1])) {
      for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(bundle)) {
        store.setCertificateEntry("certificate" + store.size(), certificate);
      }
      store.store(output, "changeit".toCharArray());
    }
  }
}
