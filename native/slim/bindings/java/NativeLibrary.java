package org.tensorflow.lite;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Loads a library from inside the jar if it is there, and otherwise as Android does. */
final class NativeLibrary {
  private NativeLibrary() {}

  static void load(String name) {
    try (InputStream packed = findInJar(name)) {
      if (packed == null) {
        System.loadLibrary(name);
      } else {
        loadCopy(name, packed);
      }
    } catch (IOException cause) {
      UnsatisfiedLinkError error =
          new UnsatisfiedLinkError("Cannot unpack " + name + " into java.io.tmpdir: " + cause);
      error.initCause(cause);
      throw error;
    }
  }

  private static InputStream findInJar(String name) {
    // On Android, looking for a resource opens the whole APK.
    if ("Dalvik".equals(System.getProperty("java.vm.name"))
        || !"Linux".equals(System.getProperty("os.name"))) {
      return null;
    }
    String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
    return NativeLibrary.class.getResourceAsStream(
        "/org/tensorflow/lite/native/linux-" + arch + "/lib" + name + ".so");
  }

  private static void loadCopy(String name, InputStream packed) throws IOException {
    File copy = File.createTempFile("lib" + name, ".so");
    try {
      try (OutputStream output = new FileOutputStream(copy)) {
        byte[] buffer = new byte[1 << 16];
        // InputStream.transferTo would need Java 9.
        int length;
        while ((length = packed.read(buffer)) > 0) {
          output.write(buffer, 0, length);
        }
      }
      System.load(copy.getAbsolutePath());
    } finally {
      copy.delete(); // A loaded library outlives its file.
    }
  }
}
