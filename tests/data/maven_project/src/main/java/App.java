import java.io.File;
import org.tensorflow.lite.Interpreter;

/** Loads a model, and prints the names of its signatures. */
public class App {
  public static void main(String[] arguments) {
    try (Interpreter interpreter = new Interpreter(new File(arguments[0]))) {
      interpreter.allocateTensors();
      System.out.println(String.join(" ", interpreter.getSignatureKeys()));
    }
  }
}
