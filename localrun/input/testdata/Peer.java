import java.io.*;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.util.ReflectionUtils;

/** Writes and reads files with Hadoop's own classes, one command for each line of input. */
public class Peer {
  static final JobConf conf = new JobConf();

  public static void main(String[] args) throws Exception {
    conf.set("fs.defaultFS", "file:///");
    BufferedReader commands = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = commands.readLine()) != null; ) {
      String[] w = line.split(" ");
      switch (w[0]) {
        case "compress": compress(w[1], w[2]); break;
        case "sequence": sequence(w[1], w[2], w[3]); break;
        case "pair": pair(w[1], Integer.parseInt(w[2])); break;
        case "read": read(w[1], w[2], w[3]); break;
        default: throw new IllegalArgumentException(line);
      }
    }
  }

  static Object make(String name) throws Exception {
    return ReflectionUtils.newInstance(conf.getClassByName(name), conf);
  }

  /** Compresses the file "plain", in small writes and then one that spans several chunks. */
  static void compress(String file, String codec) throws Exception {
    byte[] plain = Files.readAllBytes(Paths.get("plain"));
    try (OutputStream out = ((CompressionCodec) make(codec)).createOutputStream(new FileOutputStream(file))) {
      int at = 0;
      for (; at < plain.length / 2; at += 1000) out.write(plain, at, 1000);
      out.write(plain, at, plain.length - at);
    }
  }

  /** Stores the pairs of the file "pairs". */
  static void sequence(String file, String type, String codec) throws Exception {
    SequenceFile.Metadata metadata = new SequenceFile.Metadata();
    metadata.set(new Text("name"), new Text("value"));
    try (SequenceFile.Writer w = SequenceFile.createWriter(conf,
        SequenceFile.Writer.file(new Path(file)), SequenceFile.Writer.metadata(metadata),
        SequenceFile.Writer.keyClass(Text.class), SequenceFile.Writer.valueClass(Text.class),
        SequenceFile.Writer.compression(SequenceFile.CompressionType.valueOf(type), (CompressionCodec) make(codec)))) {
      for (String line : Files.readAllLines(Paths.get("pairs"))) {
        String[] pair = line.split(">", 2);
        w.append(new Text(pair[0]), new Text(pair[1]));
      }
    }
  }

  /** Stores one of the samples, with its hash code as the value. */
  static void pair(String file, int index) throws Exception {
    java.util.Map<Object, Object> map = new java.util.HashMap<>();
    map.put(17, new java.util.ArrayList<>(java.util.List.of("a", 1.0e-5, 2.5f)));
    map.put(2, new java.util.LinkedList<>(java.util.List.of(true, 9L)));
    org.apache.hadoop.typedbytes.TypedBytesWritable typed = new org.apache.hadoop.typedbytes.TypedBytesWritable();
    typed.setValue(map);
    Writable key = new Writable[] {
      new Text("caf\u00e9 au lait"), new BytesWritable(new byte[] {0, -1, 16}), typed, NullWritable.get(),
      new BooleanWritable(false), new ByteWritable((byte) -3), new ShortWritable((short) -300),
      new IntWritable(-70000), new LongWritable(-5000000000L), new VIntWritable(-200),
      new VLongWritable(1L << 40 | 5), new FloatWritable(-1.5e-7f), new DoubleWritable(1234.5678),
    }[index];
    try (SequenceFile.Writer w = SequenceFile.createWriter(conf, SequenceFile.Writer.file(new Path(file)),
        SequenceFile.Writer.keyClass(key.getClass()), SequenceFile.Writer.valueClass(IntWritable.class))) {
      w.append(key, new IntWritable(key.hashCode()));
    }
  }

  /** Lists each split and its records in FILE.read. */
  @SuppressWarnings("unchecked")
  static void read(String file, String formatClass, String maps) throws Exception {
    JobConf job = new JobConf(conf);
    FileInputFormat.setInputPaths(job, new Path(file));
    InputFormat<Object, Object> format = (InputFormat<Object, Object>) make(formatClass);
    try (PrintWriter out = new PrintWriter(file + ".read", "UTF-8")) {
      for (InputSplit split : format.getSplits(job, Integer.parseInt(maps))) {
        out.println("split " + ((FileSplit) split).getStart() + "+" + split.getLength());
        RecordReader<Object, Object> r = format.getRecordReader(split, job, Reporter.NULL);
        for (Object k = r.createKey(), v = r.createValue(); r.next(k, v); ) out.println(k + ">" + v);
        r.close();
      }
    }
  }
}
