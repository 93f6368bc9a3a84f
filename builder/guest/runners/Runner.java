import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.tensorflow.lite.Interpreter;
import org.tensorflow.lite.Tensor;

/** The runner for the Java API. guest/wire.py describes its arguments and files. */
public final class Runner {
  private static final int XNNPACK_APPLIED = 1;
  private static final int XNNPACK_UNKNOWN = 2;

  private final ByteBuffer calls;
  private final ByteArrayOutputStream results = new ByteArrayOutputStream();

  private Runner(byte[] calls) {
    this.calls = littleEndian(ByteBuffer.wrap(calls));
  }

  public static void main(String[] paths) throws IOException, ReflectiveOperationException {
    for (int i = 0; i + 2 < paths.length; i += 3) {
      File model = new File(paths[i]);
      Path callsFile = Path.of(paths[i + 1]);
      String resultsFile = paths[i + 2];
      try {
        Runner runner = new Runner(Files.readAllBytes(callsFile));
        Files.write(Path.of(resultsFile), runner.run(model));
      } catch (IllegalArgumentException | IllegalStateException refusal) {
        Files.writeString(Path.of(resultsFile + ".error"), refusal.getMessage());
      }
    }
  }

  private byte[] run(File model) throws ReflectiveOperationException {
    int nodesWithoutXnnpack;
    try (Interpreter plain = new Interpreter(model, new Interpreter.Options().setUseXNNPACK(false))) {
      nodesWithoutXnnpack = planLength(plain);
    }
    try (Interpreter interpreter = new Interpreter(model)) {
      // A delegate shows only where it has merged nodes.
      boolean merged = planLength(interpreter) < nodesWithoutXnnpack;
      writeNumber(merged ? XNNPACK_APPLIED : XNNPACK_UNKNOWN);
      int count = calls.getInt();
      writeNumber(count);
      for (int i = 0; i < count; i++) {
        makeCall(interpreter);
      }
    }
    return results.toByteArray();
  }

  private static int planLength(Interpreter interpreter) throws ReflectiveOperationException {
    return (int) callHidden(interpreter, Interpreter.class.getSuperclass(), "getExecutionPlanLength");
  }

  /** Calls a method that the API keeps to its own package. */
  private static Object callHidden(Object target, Class<?> owner, String name)
      throws ReflectiveOperationException {
    Method method = owner.getDeclaredMethod(name);
    method.setAccessible(true);
    return method.invoke(target);
  }

  private void makeCall(Interpreter interpreter) throws ReflectiveOperationException {
    // An empty key means the first subgraph, whose tensors go by their order and not by name.
    String key = readText();
    invoke(interpreter, key);
    writeOutputs(interpreter, key);
  }

  private void invoke(Interpreter interpreter, String key) {
    Object[] byIndex = new Object[calls.getInt()];
    Map<String, Object> byName = new HashMap<>();
    for (int i = 0; i < byIndex.length; i++) {
      String name = readText();
      Tensor tensor =
          key.isEmpty()
              ? interpreter.getInputTensor(i)
              : interpreter.getInputTensorFromSignature(name, key);
      byIndex[i] = readInput(tensor.shape());
      byName.put(name, byIndex[i]);
    }
    if (key.isEmpty()) {
      interpreter.runForMultipleInputsOutputs(byIndex, new HashMap<>());
    } else {
      interpreter.runSignature(byName, new HashMap<>(), key);
    }
  }

  private void writeOutputs(Interpreter interpreter, String key)
      throws ReflectiveOperationException {
    int outputs = calls.getInt();
    writeNumber(outputs);
    for (int i = 0; i < outputs; i++) {
      String name = readText();
      Tensor tensor =
          key.isEmpty()
              ? interpreter.getOutputTensor(i)
              : interpreter.getOutputTensorFromSignature(name, key);
      writeTensor(name, tensor);
    }
  }

  /**
   * Returns a buffer where that will do. Only arrays can carry strings, or resize a signature's
   * input.
   */
  private Object readInput(int[] currentShape) {
    String type = readText();
    int[] shape = new int[calls.getInt()];
    Arrays.setAll(shape, unused -> calls.getInt());
    ByteBuffer data = littleEndian(ByteBuffer.wrap(readBytes()));
    if (Arrays.equals(shape, currentShape) && !type.equals("string")) {
      return littleEndian(ByteBuffer.allocateDirect(data.capacity())).put(data).rewind();
    }
    return switch (type) {
      case "float32" -> nestedArray(float.class, shape, data::getFloat);
      case "int64" -> nestedArray(long.class, shape, data::getLong);
      case "int32" -> nestedArray(int.class, shape, data::getInt);
      case "int16" -> nestedArray(short.class, shape, data::getShort);
      case "bool" -> nestedArray(boolean.class, shape, () -> data.get() != 0);
      // Strings go as bytes, because TensorFlow Lite adds a zero to the end of each String.
      case "string" -> nestedArray(byte[].class, shape, strings(data)::next);
      default -> nestedArray(byte.class, shape, data::get);
    };
  }

  private static Object nestedArray(Class<?> type, int[] shape, Supplier<Object> values) {
    if (shape.length == 0) {
      return values.get();
    }
    Object array = Array.newInstance(type, shape);
    for (int i = 0; i < shape[0]; i++) {
      Array.set(array, i, nestedArray(type, Arrays.copyOfRange(shape, 1, shape.length), values));
    }
    return array;
  }

  private static Iterator<byte[]> strings(ByteBuffer data) {
    List<byte[]> strings = new ArrayList<>();
    int count = data.getInt(0);
    for (int i = 1; i <= count; i++) {
      int start = data.getInt(Integer.BYTES * i);
      int end = data.getInt(Integer.BYTES * (i + 1));
      strings.add(Arrays.copyOfRange(data.array(), start, end));
    }
    return strings.iterator();
  }

  private byte[] readBytes() {
    byte[] bytes = new byte[calls.getInt()];
    calls.get(bytes);
    return bytes;
  }

  private String readText() {
    return new String(readBytes(), StandardCharsets.UTF_8);
  }

  private void writeNumber(int number) {
    results.writeBytes(littleEndian(ByteBuffer.allocate(Integer.BYTES)).putInt(number).array());
  }

  private void writeBytes(byte[] bytes) {
    writeNumber(bytes.length);
    results.writeBytes(bytes);
  }

  private void writeText(String text) {
    writeBytes(text.getBytes(StandardCharsets.UTF_8));
  }

  private void writeTensor(String name, Tensor tensor) throws ReflectiveOperationException {
    // Java's copy of the shape goes stale when an output's size depends on the data.
    callHidden(tensor, tensor.getClass(), "refreshShape");
    writeText(name);
    writeText(tensor.dataType().name().toLowerCase(Locale.ROOT));
    writeNumber(tensor.shape().length);
    Arrays.stream(tensor.shape()).forEach(this::writeNumber);
    byte[] data = new byte[tensor.numBytes()];
    if (data.length > 0) {
      tensor.asReadOnlyBuffer().get(data);
    }
    writeBytes(data);
  }

  private static ByteBuffer littleEndian(ByteBuffer buffer) {
    return buffer.order(ByteOrder.LITTLE_ENDIAN);
  }
}
