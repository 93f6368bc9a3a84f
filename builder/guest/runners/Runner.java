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
  private static final int APPLIED = 1;
  private static final int UNKNOWN = 2;

  private final ByteBuffer calls;
  private final ByteArrayOutputStream results = new ByteArrayOutputStream();

  private Runner(byte[] calls) {
    this.calls = littleEndian(ByteBuffer.wrap(calls));
  }

  public static void main(String[] paths) throws IOException, ReflectiveOperationException {
    for (int i = 0; i + 2 < paths.length; i += 3) {
      try {
        Runner runner = new Runner(Files.readAllBytes(Path.of(paths[i + 1])));
        Files.write(Path.of(paths[i + 2]), runner.run(new File(paths[i])));
      } catch (IllegalArgumentException | IllegalStateException refusal) {
        Files.writeString(Path.of(paths[i + 2] + ".error"), refusal.getMessage());
      }
    }
  }

  private byte[] run(File model) throws ReflectiveOperationException {
    int nodes;
    try (Interpreter plain = new Interpreter(model, new Interpreter.Options().setUseXNNPACK(false))) {
      nodes = planLength(plain);
    }
    try (Interpreter interpreter = new Interpreter(model)) {
      // A delegate shows only where it has merged nodes.
      write(planLength(interpreter) < nodes ? APPLIED : UNKNOWN);
      int count = calls.getInt();
      write(count);
      for (int i = 0; i < count; i++) {
        makeCall(interpreter);
      }
    }
    return results.toByteArray();
  }

  private static int planLength(Interpreter interpreter) throws ReflectiveOperationException {
    return (int) callHidden(interpreter, Interpreter.class.getSuperclass(), "getExecutionPlanLength");
  }

  private static Object callHidden(Object target, Class<?> owner, String name)
      throws ReflectiveOperationException {
    Method method = owner.getDeclaredMethod(name);
    method.setAccessible(true);
    return method.invoke(target);
  }

  private void makeCall(Interpreter interpreter) throws ReflectiveOperationException {
    String key = readText();
    Object[] byIndex = new Object[calls.getInt()];
    Map<String, Object> byName = new HashMap<>();
    for (int i = 0; i < byIndex.length; i++) {
      String name = readText();
      Tensor tensor =
          key.isEmpty()
              ? interpreter.getInputTensor(i)
              : interpreter.getInputTensorFromSignature(name, key);
      byName.put(name, byIndex[i] = readInput(tensor.shape()));
    }
    if (key.isEmpty()) {
      interpreter.runForMultipleInputsOutputs(byIndex, new HashMap<>());
    } else {
      interpreter.runSignature(byName, new HashMap<>(), key);
    }

    int outputs = calls.getInt();
    write(outputs);
    for (int i = 0; i < outputs; i++) {
      String name = readText();
      write(
          name,
          key.isEmpty()
              ? interpreter.getOutputTensor(i)
              : interpreter.getOutputTensorFromSignature(name, key));
    }
  }

  /** A buffer where that will do. Only arrays can carry strings, or resize a signature's input. */
  private Object readInput(int[] currentShape) {
    String type = readText();
    int[] shape = new int[calls.getInt()];
    Arrays.setAll(shape, unused -> calls.getInt());
    ByteBuffer data = littleEndian(ByteBuffer.wrap(readBytes()));
    if (Arrays.equals(shape, currentShape) && !type.equals("string")) {
      return littleEndian(ByteBuffer.allocateDirect(data.capacity())).put(data).rewind();
    }
    return switch (type) {
      case "float32" -> nested(float.class, shape, data::getFloat);
      case "int64" -> nested(long.class, shape, data::getLong);
      case "int32" -> nested(int.class, shape, data::getInt);
      case "int16" -> nested(short.class, shape, data::getShort);
      case "bool" -> nested(boolean.class, shape, () -> data.get() != 0);
      // As bytes, because TensorFlow Lite adds a zero to the end of each String.
      case "string" -> nested(byte[].class, shape, strings(data)::next);
      default -> nested(byte.class, shape, data::get);
    };
  }

  private static Object nested(Class<?> type, int[] shape, Supplier<Object> values) {
    if (shape.length == 0) {
      return values.get();
    }
    Object array = Array.newInstance(type, shape);
    for (int i = 0; i < shape[0]; i++) {
      Array.set(array, i, nested(type, Arrays.copyOfRange(shape, 1, shape.length), values));
    }
    return array;
  }

  private static Iterator<byte[]> strings(ByteBuffer data) {
    List<byte[]> strings = new ArrayList<>();
    for (int i = 1; i <= data.getInt(0); i++) {
      strings.add(Arrays.copyOfRange(data.array(), data.getInt(4 * i), data.getInt(4 * i + 4)));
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

  private void write(int number) {
    results.writeBytes(littleEndian(ByteBuffer.allocate(4)).putInt(number).array());
  }

  private void write(byte[] bytes) {
    write(bytes.length);
    results.writeBytes(bytes);
  }

  private void write(String name, Tensor tensor) throws ReflectiveOperationException {
    // Java's copy of the shape goes stale when an output's size depends on the data.
    callHidden(tensor, tensor.getClass(), "refreshShape");
    write(name.getBytes(StandardCharsets.UTF_8));
    write(tensor.dataType().name().toLowerCase(Locale.ROOT).getBytes(StandardCharsets.UTF_8));
    write(tensor.shape().length);
    Arrays.stream(tensor.shape()).forEach(this::write);
    byte[] data = new byte[tensor.numBytes()];
    if (data.length > 0) {
      tensor.asReadOnlyBuffer().get(data);
    }
    write(data);
  }

  private static ByteBuffer littleEndian(ByteBuffer buffer) {
    return buffer.order(ByteOrder.LITTLE_ENDIAN);
  }
}
