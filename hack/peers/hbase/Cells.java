import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.KeyValue;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Rows of a key and one value, through HBase's own classes.
 * Usage: Cells write FILE &lt;ROWS | Cells print FILE | Cells scan TABLE
 */
public final class Cells {
  private static final int BUFFER = 256 << 10;
  private static final Configuration conf = HBaseConfiguration.create();
  private static final OutputStream out = new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), BUFFER);

  public static void main(String[] args) throws IOException {
    switch (args[0]) {
      case "write" -> write(new Path(args[1]));
      case "print" -> print(new Path(args[1]));
      case "scan" -> scan(TableName.valueOf(args[1]));
      default -> throw new IllegalArgumentException(args[0]);
    }
    out.flush();
    System.exit(0);
  }

  /** The raw file system writes no second set of checksums. */
  private static FileSystem disk() throws IOException {
    return FileSystem.getLocal(conf).getRaw();
  }

  private static void write(Path path) throws IOException {
    byte[] family = Bytes.toBytes("f");
    byte[] qualifier = Bytes.toBytes("c0");
    StoreFileWriter file = new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, disk()).withFilePath(disk().makeQualified(path))
        .withBloomType(BloomType.ROW).withFileContext(new HFileContextBuilder().build()).build();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.ISO_8859_1), BUFFER);
    for (String text; (text = in.readLine()) != null; ) {
      byte[] line = text.getBytes(StandardCharsets.ISO_8859_1);
      int tab = text.indexOf('\t');
      file.append(new KeyValue(line, 0, tab, family, 0, family.length, qualifier, 0, qualifier.length,
          1, KeyValue.Type.Put, line, tab + 1, line.length - tab - 1));
    }
    file.close();
  }

  private static void print(Path path) throws IOException {
    HFileScanner cells = HFile.createReader(disk(), path, CacheConfig.DISABLED, true, conf).getScanner(conf, false, false);
    for (boolean more = cells.seekTo(); more; more = cells.next()) {
      print(cells.getCell());
    }
  }

  private static void scan(TableName table) throws IOException {
    Connection connection = ConnectionFactory.createConnection(conf);
    for (Result row : connection.getTable(table).getScanner(new Scan().setCacheBlocks(false))) {
      print(row.rawCells()[0]);
    }
  }

  private static void print(Cell cell) throws IOException {
    out.write(cell.getRowArray(), cell.getRowOffset(), cell.getRowLength());
    out.write('\t');
    out.write(cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
    out.write('\n');
  }
}
