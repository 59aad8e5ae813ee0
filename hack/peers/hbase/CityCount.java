import java.io.IOException;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.io.ImmutableBytesWritable;
import org.apache.hadoop.hbase.mapreduce.TableMapReduceUtil;
import org.apache.hadoop.hbase.mapreduce.TableMapper;
import org.apache.hadoop.hbase.mapreduce.TableReducer;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/**
 * The city-count job on HBase's own MapReduce classes, tuned as its reference guide advises
 * and with a combiner. Usage: CityCount [-D NAME=VALUE]... MEMBERS RESULT
 */
public final class CityCount extends Configured implements Tool {
  private static final byte[] ADDRESS = Bytes.toBytes("address");
  private static final byte[] CITY = Bytes.toBytes("city");
  private static final byte[] CONTENT = Bytes.toBytes("content");
  private static final byte[] COUNT = Bytes.toBytes("count");

  public static final class Cities extends TableMapper<Text, LongWritable> {
    private final Text city = new Text();
    private final LongWritable one = new LongWritable(1);

    @Override
    protected void map(ImmutableBytesWritable row, Result member, Context context) throws IOException, InterruptedException {
      city.set(member.getValue(ADDRESS, CITY));
      if (city.getLength() > 0) {
        context.write(city, one);
      }
    }
  }

  public static final class Totals extends TableReducer<Text, LongWritable, Text> {
    @Override
    protected void reduce(Text city, Iterable<LongWritable> counts, Context context) throws IOException, InterruptedException {
      long total = 0;
      for (LongWritable count : counts) {
        total += count.get();
      }
      context.write(city, new Put(city.copyBytes()).addColumn(CONTENT, COUNT, Bytes.toBytes(Long.toString(total))));
    }
  }

  @Override
  public int run(String[] tables) throws Exception {
    Job job = Job.getInstance(getConf(), "city-count");
    job.setJarByClass(CityCount.class);
    Scan scan = new Scan().addColumn(ADDRESS, CITY).setCacheBlocks(false);
    TableMapReduceUtil.initTableMapperJob(tables[0], scan, Cities.class, Text.class, LongWritable.class, job);
    job.setCombinerClass(LongSumReducer.class);
    TableMapReduceUtil.initTableReducerJob(tables[1], Totals.class, job);
    return job.waitForCompletion(false) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(HBaseConfiguration.create(), new CityCount(), args));
  }
}
