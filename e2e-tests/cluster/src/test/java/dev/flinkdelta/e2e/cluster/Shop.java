package dev.flinkdelta.e2e.cluster;

import dev.flinkdelta.e2e.cluster.harness.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The tables of a shop in either database, and seeded transactions on them until it is closed. */
final class Shop implements Callable<Void> {
  static final int ACCOUNTS = 50;
  static final int OPENING_BALANCE = 1000;

  private static final int ORDERS = 300;
  private static final int DOCUMENTS = 20;

  private final Database database;
  private final Random random;
  private final AtomicLong transactions = new AtomicLong();
  private volatile boolean closed;
  private int nextId = ORDERS;

  // What the transactions set, which follows the changes of schema.
  private String note = "note";
  private String wide = "";

  Shop(Database database, long seed) throws SQLException {
    this.database = database;
    random = new Random(seed);
    String placed = either("TIMESTAMP(6), paid TIMESTAMPTZ", "DATETIME(6), paid TIMESTAMP(6) NULL");
    database.execute(
        "CREATE TABLE checking (id INT PRIMARY KEY, balance DECIMAL(12, 2) NOT NULL)",
        "CREATE TABLE savings (id INT PRIMARY KEY, balance DECIMAL(12, 2) NOT NULL)",
        """
        CREATE TABLE orders (id BIGINT PRIMARY KEY, quantity INT, total DECIMAL(30, 4),
          weight DOUBLE PRECISION, due DATE, placed %s, note VARCHAR(40), priority INT DEFAULT 7,
          obsolete INT)"""
            .formatted(placed),
        "CREATE TABLE tags (name VARCHAR(20), n INT, uses INT, PRIMARY KEY (name, n))",
        "CREATE TABLE documents (id INT PRIMARY KEY, views INT, body TEXT, scan %s)"
            .formatted(either("BYTEA", "BLOB")),
        "CREATE TABLE baskets (id INT PRIMARY KEY)",
        "CREATE TABLE closing (id INT PRIMARY KEY)");
    if (database.isPostgres()) {
      // Such values are missing from the log when an update leaves them alone.
      database.execute(
          "ALTER TABLE documents ALTER body SET STORAGE EXTERNAL, ALTER scan SET STORAGE EXTERNAL");
    }
    database.execute(
        insert("checking", ACCOUNTS, id -> id + ", " + OPENING_BALANCE),
        insert("savings", ACCOUNTS, id -> id + ", " + OPENING_BALANCE),
        insert(orderColumns(), ORDERS, this::order),
        insert("documents", DOCUMENTS, id -> id + ", 0, " + large() + ", " + largeBytes()),
        insert("baskets", 10, id -> "" + id));
  }

  Database database() {
    return database;
  }

  long transactions() {
    return transactions.get();
  }

  /** Adds a column and a table, and widens a column. */
  synchronized void grow() throws SQLException {
    database.execute(
        "ALTER TABLE orders ADD COLUMN coupon VARCHAR(20)",
        "ALTER TABLE orders " + either("ALTER quantity TYPE BIGINT", "MODIFY quantity BIGINT"),
        "CREATE TABLE reviews (id INT PRIMARY KEY, stars SMALLINT)",
        insert("reviews", 10, id -> id + ", " + id % 5));
    wide = ", quantity = 5000000000, coupon = 'NEW'";
  }

  /** Empties a table and drops a column. Only MySQL's log tells of a rename. */
  synchronized void shrink() throws SQLException {
    database.execute(
        "TRUNCATE TABLE baskets",
        "INSERT INTO baskets VALUES (99)",
        "ALTER TABLE orders DROP COLUMN obsolete");
    if (!database.isPostgres()) {
      database.execute("ALTER TABLE orders RENAME COLUMN note TO remark");
      note = "remark";
    }
  }

  /** Ends the transactions with a row in {@code closing}. */
  void close() {
    closed = true;
  }

  @Override
  public Void call() throws SQLException, InterruptedException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (!closed) {
        synchronized (this) {
          for (String sql : transaction()) {
            statement.execute(sql);
          }
          connection.commit();
        }
        transactions.incrementAndGet();
        // The load must leave a small machine the time to mirror it.
        Thread.sleep(25);
      }
    }
    database.execute("INSERT INTO closing VALUES (1)");
    return null;
  }

  private List<String> transaction() {
    String amount = random.nextInt(-9999, 9999) + " * 0.01";
    String account = "UPDATE %s SET balance = balance %s %s WHERE id = %d";
    int order = random.nextInt(nextId);
    int document = random.nextInt(DOCUMENTS);
    String change =
        switch (random.nextInt(9)) {
          case 0 -> "INSERT INTO %s VALUES (%s)".formatted(orderColumns(), order(nextId++));
          case 1 -> "DELETE FROM orders WHERE id = " + order;
          case 2 -> "UPDATE orders SET id = %d WHERE id = %d".formatted(nextId++, order);
          case 3, 4 ->
              "UPDATE orders SET %s = 'seen %d', priority = NULL%s WHERE id = %d"
                  .formatted(note, nextId, wide, order);
          case 5 -> "INSERT INTO tags VALUES ('tag %d', %d, 0)".formatted(order % 5, nextId++);
          case 6 -> "DELETE FROM tags WHERE n < %d AND name = 'tag 1'".formatted(order);
          case 7 -> "UPDATE documents SET views = views + 1 WHERE id = " + document;
          default -> "UPDATE documents SET body = %s WHERE id = %d".formatted(large(), document);
        };
    return List.of(
        account.formatted("checking", "-", amount, random.nextInt(ACCOUNTS)),
        change,
        account.formatted("savings", "+", amount, random.nextInt(ACCOUNTS)));
  }

  private String orderColumns() {
    return "orders (id, quantity, total, weight, due, placed, paid, %s, priority)".formatted(note);
  }

  private String order(int id) {
    String time =
        "'%d-02-28 23:59:59.%06d'".formatted(random.nextInt(1971, 2037), random.nextInt(999_999));
    return String.join(
        ", ",
        "" + id,
        "" + random.nextInt(),
        random.nextLong() + "." + random.nextInt(9999),
        random.nextInt(1000) + ".25",
        "'%d-12-31'".formatted(random.nextInt(1900, 2100)),
        time,
        time,
        random.nextBoolean() ? "NULL" : "'Zoë''s \"order\" 🛒'",
        random.nextBoolean() ? "NULL" : "1");
  }

  private String large() {
    return "REPEAT('%d ', 1000)".formatted(random.nextInt(100, 999));
  }

  private String largeBytes() {
    return large() + either("::BYTEA", "");
  }

  private String either(String postgres, String mysql) {
    return database.isPostgres() ? postgres : mysql;
  }

  private static String insert(String table, int rows, IntFunction<String> values) {
    return IntStream.range(0, rows)
        .mapToObj(values)
        .collect(Collectors.joining("), (", "INSERT INTO " + table + " VALUES (", ")"));
  }
}
