import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ArrayBackedTag;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.Tag;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Writes the fixtures with HBase's own writer. fixtureCells in fixture_test.go makes the same cells.
 *
 * <p>Run: java -cp "$(hbase classpath)" MakeFixtures.java .
 */
public class MakeFixtures {
  public static void main(String[] args) throws Exception {
    write(args[0], Algorithm.NONE, DataBlockEncoding.NONE);
    write(args[0], Algorithm.GZ, DataBlockEncoding.PREFIX);
    write(args[0], Algorithm.SNAPPY, DataBlockEncoding.FAST_DIFF);
    write(args[0], Algorithm.LZ4, DataBlockEncoding.DIFF);
    write(args[0], Algorithm.NONE, DataBlockEncoding.ROW_INDEX_V1);
  }

  static void write(String dir, Algorithm codec, DataBlockEncoding encoding) throws Exception {
    Configuration conf = new Configuration(false);
    conf.setInt("hfile.index.block.max.size", 128);
    conf.setInt("hfile.index.block.min.entries", 2);
    conf.setInt("io.storefile.bloom.block.size", 32);
    FileSystem fs = FileSystem.getLocal(conf).getRawFileSystem();
    StoreFileWriter writer = new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, fs)
        .withFilePath(new Path(dir, codec.name() + "-" + encoding.name() + ".hfile"))
        .withBloomType(BloomType.ROW)
        .withFileContext(new HFileContextBuilder().withBlockSize(512).withCompression(codec)
            .withDataBlockEncoding(encoding).withIncludesTags(true).build())
        .build();
    for (int i = 0; i < 240; i++) {
      int row = i / 4;
      byte[] key = Bytes.add(Bytes.toBytes(String.format("r%02d", row) + "x".repeat(row % 3)), new byte[] {(byte) (200 + row % 50)});
      List<Tag> tags = i % 7 == 0 ? List.of(new ArrayBackedTag((byte) 64, "tag")) : List.of();
      KeyValue cell = new KeyValue(key, Bytes.toBytes("fam"), Bytes.toBytes("q".repeat(i % 4 / 2 * (1 + row % 2))),
          1700000000000L + (row % 5) * 70000 - (i % 2) * 300, i % 11 == 0 ? KeyValue.Type.DeleteColumn : KeyValue.Type.Put,
          Bytes.toBytes("v".repeat(i / 3 % 4)), tags);
      cell.setSequenceId(i * 3);
      writer.append(cell);
    }
    writer.appendMetadata(1000, false);
    writer.close();
  }
}
