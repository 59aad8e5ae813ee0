import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.ipc.FifoRpcScheduler;
import org.apache.hadoop.hbase.ipc.NettyRpcServer;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * HBase's own client, driven over standard input, so that one JVM serves many commands.
 *
 * <p>A command is a line of tab-separated fields: ZooKeeper's address, a verb, a table and
 * arguments. The answer is any number of lines that start with "=", then "ok" or "error CAUSE".
 * Bytes are spelled as in the HBase shell. table.go documents the verbs.
 */
public final class Remote {
  private static final Map<String, Connection> connections = new HashMap<>();

  private final Connection connection;
  private final Admin admin;
  private final TableName table;
  private final StringBuilder answer = new StringBuilder();

  private Remote(String quorum, String table) throws Exception {
    if (!connections.containsKey(quorum)) {
      Configuration conf = HBaseConfiguration.create();
      conf.set("hbase.zookeeper.quorum", quorum);
      conf.setInt("hbase.client.pause", 20);
      conf.setInt("hbase.client.retries.number", 60);
      conf.setInt("hbase.client.keyvalue.maxsize", 0);
      connections.put(quorum, ConnectionFactory.createConnection(conf));
    }
    this.connection = connections.get(quorum);
    this.admin = connection.getAdmin();
    this.table = TableName.valueOf(table);
  }

  public static void main(String[] unused) throws Exception {
    PrintStream out = System.out;
    System.setOut(System.err);
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
    for (String line; (line = in.readLine()) != null; out.flush()) {
      List<String> fields = Arrays.asList(line.split("\t", -1));
      try {
        Remote remote = new Remote(fields.get(0), fields.get(2));
        remote.run(fields.get(1), fields.subList(3, fields.size()));
        out.println(remote.answer + "ok");
      } catch (Exception e) {
        out.println("error " + e.toString().replace('\n', ' '));
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private void run(String verb, List<String> args) throws Exception {
    switch (verb) {
      case "create" -> create(args);
      case "drop" -> drop();
      case "exists" -> say(admin.tableExists(table));
      case "disable" -> admin.disableTable(table);
      case "families" -> admin.getDescriptor(table).getColumnFamilyNames().forEach(f -> say(text(f)));
      case "put" -> put(args);
      case "get" -> get(args);
      case "dump" -> dump(args);
      case "count" -> count();
      case "regions" -> regions();
      case "split" -> split(bytes(args.get(0)));
      case "merge" -> merge(bytes(args.get(0)));
      case "move" -> move(bytes(args.get(0)), args.size() > 1 ? args.get(1) : null);
      case "flush" -> admin.flush(table);
      case "compact" -> compact();
      case "secured" -> secured();
      default -> throw new IllegalArgumentException("unknown verb " + verb);
    }
  }

  private void create(List<String> args) throws Exception {
    String namespace = table.getNamespaceAsString();
    if (!Arrays.asList(admin.listNamespaces()).contains(namespace)) {
      admin.createNamespace(NamespaceDescriptor.create(namespace).build());
    }
    var descriptor = TableDescriptorBuilder.newBuilder(table);
    for (String spec : args.get(0).split(" ")) {
      String[] words = spec.split(",");
      if (words[0].contains("=")) {
        descriptor.setValue(words[0].split("=")[0], words[0].split("=")[1]);
        continue;
      }
      var family = ColumnFamilyDescriptorBuilder.newBuilder(bytes(words[0]));
      for (int i = 1; i < words.length; i++) {
        family.setValue(words[i].split("=")[0], words[i].split("=")[1]);
      }
      descriptor.setColumnFamily(family.build());
    }
    if (args.size() == 1) {
      admin.createTable(descriptor.build());
    } else {
      admin.createTable(descriptor.build(), args.stream().skip(1).map(Remote::bytes).toArray(byte[][]::new));
    }
  }

  private void drop() throws Exception {
    if (admin.tableExists(table)) {
      if (admin.isTableEnabled(table)) {
        admin.disableTable(table);
      }
      admin.deleteTable(table);
    }
    String namespace = table.getNamespaceAsString();
    if (!namespace.equals("default") && Arrays.asList(admin.listNamespaces()).contains(namespace)
        && admin.listTableNamesByNamespace(namespace).length == 0) {
      admin.deleteNamespace(namespace);
    }
  }

  private void put(List<String> args) throws Exception {
    try (BufferedMutator mutator = connection.getBufferedMutator(table)) {
      for (int i = 0; i < args.size(); i += 4) {
        String[] column = args.get(i + 1).split(":", 2);
        long timestamp = Long.parseLong(args.get(i + 2));
        mutator.mutate(new Put(bytes(args.get(i))).addColumn(bytes(column[0]), bytes(column[1]),
            timestamp == 0 ? HConstants.LATEST_TIMESTAMP : timestamp, bytes(args.get(i + 3))));
      }
    }
  }

  private void get(List<String> rows) throws Exception {
    try (Table t = connection.getTable(table)) {
      for (Result result : t.get(rows.stream().map(row -> new Get(bytes(row))).toList())) {
        show(result);
      }
    }
  }

  private void dump(List<String> flags) throws Exception {
    Scan scan = new Scan().setReversed(flags.contains("reverse")).setRaw(flags.contains("raw"));
    if (flags.contains("versions")) {
      scan.readAllVersions();
    }
    try (Table t = connection.getTable(table); ResultScanner scanner = t.getScanner(scan)) {
      for (Result result; (result = scanner.next()) != null; ) {
        show(result);
      }
    }
  }

  private void count() throws Exception {
    long rows = 0;
    long cells = 0;
    try (Table t = connection.getTable(table); ResultScanner scanner = t.getScanner(new Scan().setCacheBlocks(false))) {
      for (Result result; (result = scanner.next()) != null; rows++) {
        cells += result.size();
      }
    }
    say(rows, cells);
  }

  private void regions() throws Exception {
    for (HRegionLocation location : locations()) {
      for (RegionMetrics metrics : admin.getRegionMetrics(location.getServerName(), table)) {
        if (Bytes.equals(metrics.getRegionName(), location.getRegion().getRegionName())) {
          say(text(location.getRegion().getStartKey()), location.getHostnamePort(),
              metrics.getStoreFileCount(), metrics.getWriteRequestCount());
        }
      }
    }
  }

  private void split(byte[] row) throws Exception {
    // A region that still refers to its parent's files declines to split.
    await(() -> {
      RegionInfo region = locate(row).getRegion();
      if (Bytes.equals(region.getStartKey(), row)) {
        return true;
      }
      try {
        admin.splitRegionAsync(region.getRegionName(), row).get();
      } catch (java.io.IOException | java.util.concurrent.ExecutionException declined) {
        compact();
      }
      return false;
    });
  }

  private void merge(byte[] boundary) throws Exception {
    List<HRegionLocation> all = locations();
    int upper = 1;
    while (!Bytes.equals(all.get(upper).getRegion().getStartKey(), boundary)) {
      upper++;
    }
    byte[][] names = {all.get(upper - 1).getRegion().getEncodedNameAsBytes(), all.get(upper).getRegion().getEncodedNameAsBytes()};
    admin.mergeRegionsAsync(names, false).get();
  }

  private void move(byte[] row, String to) throws Exception {
    HRegionLocation from = locate(row);
    ServerName target = admin.getRegionServers().stream()
        .filter(server -> to == null ? !server.equals(from.getServerName()) : server.getAddress().toString().equals(to))
        .findFirst().orElseThrow();
    if (!target.equals(from.getServerName())) {
      admin.move(from.getRegion().getEncodedNameAsBytes(), target);
      await(() -> target.equals(locate(row).getServerName()));
    }
  }

  private void compact() throws Exception {
    admin.flush(table);
    admin.majorCompact(table);
    Thread.sleep(200);
    await(() -> admin.getCompactionState(table) == CompactionState.NONE && compacted());
  }

  /** Tells whether no store has several files. */
  private boolean compacted() throws Exception {
    for (ServerName server : admin.getRegionServers()) {
      for (RegionMetrics metrics : admin.getRegionMetrics(server, table)) {
        if (metrics.getStoreFileCount() > metrics.getStoreCount()) {
          return false;
        }
      }
    }
    return true;
  }

  /** Starts the RPC server of a cluster that demands Kerberos, with nothing behind it. */
  private void secured() throws Exception {
    Configuration conf = HBaseConfiguration.create();
    conf.set("hbase.security.authentication", "kerberos");
    var server = new NettyRpcServer(null, "secured", List.of(), new InetSocketAddress("127.0.0.1", 0), conf,
        new FifoRpcScheduler(conf, 1), false);
    server.start();
    say("127.0.0.1:" + server.getListenerAddress().getPort());
  }

  private List<HRegionLocation> locations() throws Exception {
    try (RegionLocator locator = connection.getRegionLocator(table)) {
      return new ArrayList<>(locator.getAllRegionLocations());
    }
  }

  private HRegionLocation locate(byte[] row) throws Exception {
    try (RegionLocator locator = connection.getRegionLocator(table)) {
      return locator.getRegionLocation(row, true);
    }
  }

  private static void await(Callable<Boolean> condition) throws Exception {
    for (long deadline = System.nanoTime() + 600_000_000_000L; !condition.call(); Thread.sleep(50)) {
      if (System.nanoTime() > deadline) {
        throw new IllegalStateException("still waiting after ten minutes");
      }
    }
  }

  private void show(Result result) {
    for (Cell cell : result.isEmpty() ? new Cell[0] : result.rawCells()) {
      say(text(CellUtil.cloneRow(cell)), text(CellUtil.cloneFamily(cell)) + ":" + text(CellUtil.cloneQualifier(cell)),
          cell.getTimestamp(), text(CellUtil.cloneValue(cell)));
    }
  }

  private void say(Object... fields) {
    for (int i = 0; i < fields.length; i++) {
      answer.append(i == 0 ? '=' : '\t').append(fields[i]);
    }
    answer.append('\n');
  }

  private static byte[] bytes(String text) {
    return Bytes.toBytesBinary(text);
  }

  private static String text(byte[] bytes) {
    return Bytes.toStringBinary(bytes);
  }
}
