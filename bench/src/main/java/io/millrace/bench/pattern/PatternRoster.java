package io.millrace.bench.pattern;

import io.millrace.bench.contest.Entry;
import io.millrace.bench.contest.Roster;
import io.millrace.bench.own.Language;
import java.util.ArrayList;
import java.util.List;

/** Millrace's entries and the hand-written ones, for both patterns. */
public final class PatternRoster implements Roster {
    public static final String BY_HAND = "Hand-written state machine";

    public static String nameOf(Language language) {
        return "Millrace inline, " + language;
    }

    @Override
    public List<Entry> entries() {
        List<Entry> entries = new ArrayList<>();
        for (String workload : PatternEvents.NAMES) {
            for (Language language : Language.values()) {
                entries.add(entry(workload, nameOf(language), track -> new PatternJob(track, language)));
            }
            entries.add(entry(
                    workload,
                    BY_HAND,
                    workload.equals(CardPayments.NAME) ? CardTestingMachine::new : ReboundMachine::new));
        }
        return entries;
    }

    private static Entry entry(String workload, String name, Entry.Starter starter) {
        return new Entry(workload, name, Entry.Threads.ONE, Entry.Use.THROUGHPUT, List.of(), starter);
    }
}
