import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.db.DBConfiguration;
import org.apache.hadoop.mapreduce.lib.db.DBInputFormat;
import org.apache.hadoop.mapreduce.lib.db.DBOutputFormat;
import org.apache.hadoop.mapreduce.lib.db.DBWritable;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** The salary job on DBInputFormat and DBOutputFormat. Arguments: JDBC_URL USER. */
public class Salary extends Configured implements Tool {
  public static class User implements Writable, DBWritable {
    int id;
    String name;

    public void readFields(ResultSet row) throws SQLException {
      id = row.getInt(1);
      name = row.getString(2);
    }

    public void write(PreparedStatement insert) throws SQLException {
      insert.setInt(1, id);
      insert.setString(2, name);
    }

    public void readFields(DataInput in) throws IOException {
      id = in.readInt();
      name = Text.readString(in);
    }

    public void write(DataOutput out) throws IOException {
      out.writeInt(id);
      Text.writeString(out, name);
    }
  }

  public static class UserDat implements DBWritable {
    int id;
    int salary;

    public void readFields(ResultSet row) throws SQLException {
      id = row.getInt(1);
      salary = row.getInt(2);
    }

    public void write(PreparedStatement insert) throws SQLException {
      insert.setInt(1, id);
      insert.setInt(2, salary);
    }
  }

  public static class SalaryMapper extends Mapper<LongWritable, User, UserDat, NullWritable> {
    private final UserDat out = new UserDat();

    @Override
    protected void map(LongWritable position, User user, Context context)
        throws IOException, InterruptedException {
      out.id = user.id;
      out.salary = user.id * 10;
      context.write(out, NullWritable.get());
    }
  }

  @Override
  public int run(String[] args) throws Exception {
    DBConfiguration.configureDB(getConf(), "com.mysql.cj.jdbc.Driver", args[0], args[1], "");
    Job job = Job.getInstance(getConf(), "salary");
    job.setJarByClass(Salary.class);
    job.setMapperClass(SalaryMapper.class);
    job.setNumReduceTasks(0);
    DBInputFormat.setInput(job, User.class, "user", null, "id", "id", "name");
    DBOutputFormat.setOutput(job, "user_dat", "id", "salary");
    return job.waitForCompletion(false) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Salary(), args));
  }
}
