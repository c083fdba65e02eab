package io.millrace.bench.workload;

import java.util.List;
import java.util.Locale;

/** The workloads by name. */
public final class Workloads {
    public static final List<String> NAMES = List.of(
            "w1",
            "w1-strings",
            "w1-10m",
            "w2",
            "sliding-2",
            "sliding-20",
            "fraud",
            "q0",
            "q1",
            "q2",
            "q5",
            "q7",
            "q8",
            "q11");

    private Workloads() {}

    /** Makes a workload's events, which takes up to a second. */
    public static Workload named(String name) {
        return switch (name) {
            case "w1" -> new W1(W1.KEYS);
            case "w1-strings" -> new W1Strings();
            case "w1-10m" -> new W1(W1.MANY_KEYS);
            case "w2" -> new W2();
            case "sliding-2" -> new Sliding(2);
            case "sliding-20" -> new Sliding(20);
            case "fraud" -> new Fraud();

            default -> new Nexmark(Nexmark.Question.valueOf(name.toUpperCase(Locale.ROOT)), new Auctions());
        };
    }
}
