import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/**
 * Runs many Hadoop Streaming jobs in one JVM. Each line of standard input holds
 * one job's arguments, separated by NUL. A job succeeded if it left _SUCCESS.
 */
public class Batch {
  public static void main(String[] unused) throws Exception {
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = jobs.readLine(); line != null; line = jobs.readLine()) {
      try {
        ToolRunner.run(new StreamJob(), line.split("\0"));
      } catch (RuntimeException e) {
        e.printStackTrace();
      }
    }
    // A failed task can leave threads behind.
    System.exit(0);
  }
}
