package io.millrace.engine;

import static io.millrace.operators.Aggregates.sum;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.row.LongField;
import io.millrace.row.RowWriter;
import io.millrace.row.Schema;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds seeded checks in a child JVM, which is killed with SIGKILL while more are on their way, to plain maps. */
@Tag("slow")
class RequestKillTest {
    private static final Schema ORDER =
            Schema.builder().string("account").int64("q").build();
    private static final LongField Q = ORDER.longField("q");
    private static final long LIMIT = 100;
    private static final int KILLS = 3;
    private static final int UNANSWERED = 40;

    private record Order(int id, String account, long quantity) {}

    @TempDir
    Path journal;

    private final Random random = new Random(21);
    private final List<Order> orders = new ArrayList<>();
    private final List<String> expected = new ArrayList<>();
    private final Map<String, Long> positions = new HashMap<>();
    private final Map<Integer, String> sequences = new HashMap<>();
    private int refusals;

    @Test
    void aRetriedRequestCountsOnceAndGetsTheFirstAnswer() throws Exception {
        List<Order> inDoubt = new ArrayList<>();
        for (int life = 0; life <= KILLS; life++) {
            Process child = start();
            try (PrintStream requests = new PrintStream(child.getOutputStream(), true, StandardCharsets.UTF_8);
                    BufferedReader answers = child.inputReader(StandardCharsets.UTF_8)) {
                for (Order order : inDoubt) {
                    send(requests, order);
                    verify(order, answers.readLine());
                }
                for (int i = 0; i < 150; i++) {
                    Order order = i > 0 && random.nextInt(3) == 0 ? orders.get(random.nextInt(orders.size())) : next();
                    boolean isRepeat = sequences.containsKey(order.id);
                    send(requests, order);
                    assertThat(verify(order, answers.readLine())).isEqualTo(isRepeat);
                }
                // The kill falls among these, so some have counted and the others have not.
                inDoubt = Stream.generate(this::next).limit(UNANSWERED).toList();
                inDoubt.forEach(order -> send(requests, order));
                verify(inDoubt.get(0), answers.readLine());
                child.destroyForcibly();
            } finally {
                child.destroyForcibly();
            }
            assertThat(child.waitFor()).isEqualTo(128 + 9);
        }
        assertThat(refusals).isPositive();
        assertThat(expected).contains("BAD [null, null]", "FILTERED [null, null]");
        assertThat(Set.copyOf(sequences.values())).hasSameSizeAs(sequences.keySet());
    }

    /** Gives whether the job took it for a repeat. */
    private boolean verify(Order order, String line) {
        String[] parts = line.split(";", -1);
        assertThat(parts[0]).as("%s", order).isEqualTo(expected.get(order.id));
        assertThat(sequences.computeIfAbsent(order.id, id -> parts[1])).isEqualTo(parts[1]);
        return Boolean.parseBoolean(parts[2]);
    }

    private Order next() {
        Order order = new Order(orders.size(), "a" + random.nextInt(3), random.nextInt(120) - 50);
        long position = positions.getOrDefault(order.account, 0L) + order.quantity;
        orders.add(order);
        if (order.quantity % 11 == 0 || position % 7 == 0) {
            expected.add((order.quantity % 11 == 0 ? "FILTERED" : "BAD") + " [null, null]");
            return order;
        }
        if (Math.abs(position) <= LIMIT) {
            positions.put(order.account, position);
        } else {
            refusals++;
        }
        expected.add("ANSWERED " + List.of(order.account, position));
        return order;
    }

    private static void send(PrintStream requests, Order order) {
        requests.println(order.id + " " + order.account + " " + order.quantity);
    }

    private Process start() throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(
                List.of("-cp", System.getProperty("java.class.path"), Checker.class.getName(), journal.toString()));
        return new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    /** Answers each line of its input. */
    static final class Checker {
        private Checker() {}

        public static void main(String[] arguments) throws Exception {
            Pipeline pipeline = Pipeline.named("limits").rememberRequests(Duration.ofHours(1));
            RowStream summed = pipeline.input("orders", ORDER)
                    .filter(row -> row.get(Q) % 11 != 0)
                    .keyBy("account")
                    .aggregate(sum("q").as("position"));
            LongField position = summed.schema().longField("position");
            summed.peek(row -> Objects.checkIndex(Math.abs(row.get(position) % 7) - 1, 7))
                    .commitWhen(row -> Math.abs(row.get(position)) <= LIMIT)
                    .reply();
            Job job = pipeline.start(JobOptions.inline().journal(Path.of(arguments[0])));
            Publisher publisher = job.publisher("orders");
            RowWriter answer = summed.schema().newRow();
            BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            PrintStream answers = System.out;
            for (String line = requests.readLine(); line != null; line = requests.readLine()) {
                String[] parts = line.split(" ", -1);
                publisher.row().set(ORDER.stringField("account"), parts[1]).set(Q, Long.parseLong(parts[2]));
                Verdict verdict = publisher.check(answer, parts[0]);
                answers.println(verdict + " " + answer.toMap().values() + ";" + publisher.checkedSequence() + ";"
                        + publisher.wasRepeat());
                if (parts[0].endsWith("77")) {
                    job.checkpoint();
                }
            }
            System.exit(1);
        }
    }
}
