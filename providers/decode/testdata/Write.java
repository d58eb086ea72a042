import java.io.*;
import java.math.*;
import java.time.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;

// Prints a line for each value: its name, and its bytes in base64.
public class Write {
    enum Plan { FREE, PRO }

    static class Entity implements Serializable { long id = 9007199254740993L; }

    static class User extends Entity {
        String name = "Zo\u00eb \ud83d\ude00\u0000";
        Plan plan = Plan.PRO;
        Date created = new Date(1714564800123L);
        List<String> roles = new ArrayList<>(List.of("USER", "BETA"));
        float ratio = 0.1f;
        char grade = 'A';
        int[] scores = {1, -2};
        byte[] salt = {-1, 0};
        User boss;
        transient String cache = "x";
    }

    static class Bag extends HashMap<String, Integer> { String label = "mine"; }

    record Point(int x, double y) implements Serializable {}

    static class Custom implements Serializable {
        int a = 1;
        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeObject("extra");
        }
    }

    static void write(String name, Object value) throws IOException {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) { out.writeObject(value); }
        System.out.println(name + " " + Base64.getEncoder().encodeToString(bytes.toByteArray()));
    }

    public static void main(String[] args) throws IOException {
        write("user", new User());
        var own = new User();
        own.boss = own;
        write("cycle", own);
        write("string", "user:42");
        write("long", 1714564800123L);
        write("numbers", new Object[] {(byte) -1, (short) 2, 3, 1.5, true, new BigInteger("-123456789012345678901234567890"),
            new BigDecimal("12.50"), new BigDecimal("-0.001"), Double.NaN, new UUID(1, -1), Locale.GERMANY});
        var one = List.of(1);
        write("lists", new Object[] {one, Set.of(1), new LinkedList<>(one), new HashSet<>(one), new LinkedHashSet<>(one),
            new TreeSet<>(one), new Vector<>(one), new ArrayDeque<>(one), Arrays.asList(1), Collections.singleton(1),
            Collections.unmodifiableList(new ArrayList<>(one)), new CopyOnWriteArraySet<>(one),
            new ConcurrentLinkedQueue<>(one), new LinkedBlockingQueue<>(one), new PriorityQueue<>(one),
            Collections.emptyList(), EnumSet.of(Plan.PRO)});
        var ring = new ArrayBlockingQueue<>(2, false, List.of(0, 1));
        ring.remove();
        ring.add(2);
        var keys = ConcurrentHashMap.newKeySet();
        var backed = Collections.newSetFromMap(new HashMap<>());
        keys.add(1);
        backed.add(1);
        write("sets", new Object[] {keys, backed, new ConcurrentSkipListSet<>(one), new PriorityBlockingQueue<>(one), ring,
            Collections.nCopies(2, 1)});
        write("wrappers", new Object[] {new AtomicBoolean(true), new AtomicReference<>("a"), java.net.URI.create("a:b"),
            Currency.getInstance("EUR")});
        write("name", "Zo\u00eb \ud83d\ude00");
        var map = Map.of("a", 1);
        write("maps", new Object[] {map, new HashMap<>(map), new LinkedHashMap<>(map), new TreeMap<>(map),
            new Hashtable<>(map), new ConcurrentHashMap<>(map), new ConcurrentSkipListMap<>(map),
            Collections.singletonMap("a", 1), Collections.synchronizedMap(new HashMap<>(map)),
            new EnumMap<>(Map.of(Plan.PRO, 1))});
        var noon = LocalDateTime.of(2024, 5, 1, 12, 0);
        write("times", new Object[] {noon, noon.toLocalDate(), LocalTime.of(1, 2, 3, 4000), Instant.ofEpochSecond(1, 5),
            noon.atZone(ZoneId.of("Europe/Berlin")), noon.atOffset(ZoneOffset.ofHours(-5)), Duration.ofMillis(-1500),
            Period.of(1, 2, 3), YearMonth.of(2024, 5), java.sql.Timestamp.from(Instant.ofEpochSecond(1, 123456789))});
        var bag = new Bag();
        bag.put("a", 1);
        write("classes", new Object[] {bag, new Point(1, 2.5), new Custom(), String.class});
    }
}
