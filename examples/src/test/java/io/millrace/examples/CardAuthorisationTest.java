package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.examples.CardAuthorisation.Payment;
import io.millrace.row.MaskKey;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CardAuthorisationTest {
    private static final int HOUR = 3600;
    private static final int DAY = 24 * HOUR;

    private final List<Payment> tried = new ArrayList<>();
    private final List<Payment> approved = new ArrayList<>();
    private final Set<String> stolen = new HashSet<>();

    @Test
    void theRecipePrintsWhatItsPageShows(@TempDir Path folder) throws IOException {
        List<String> printed = Printed.by(CardAuthorisation::main, folder.toString());

        assertThat(printed)
                .containsExactly(
                        "r1: approved, 80000 spent",
                        "r2: declined, [\"hourly_limit\"]",
                        "r3: approved, 140000 spent",
                        "r3: approved, 140000 spent (a repeat)",
                        "r4: approved, 2000 spent",
                        "r5: declined, [\"stolen\"]",
                        "r6: declined, LATE",
                        "r7: declined, BAD",
                        "back-test: large gains 2 and loses 0",
                        "back-test: hourly_limit gains 0 and loses 1",
                        "r8: declined, [\"large\"]",
                        "r9: approved, 150000 spent",
                        "hits of large: 1");
        assertThat(Files.readAllLines(Path.of("../docs/card-authorisation.md"), StandardCharsets.UTF_8))
                .containsSequence(printed);
    }

    @Test
    void theTwentyRulesEqualAPlainReference() {
        SplittableRandom random = new SplittableRandom(4);
        MaskKey key = MaskKey.of(new byte[MaskKey.MIN_BYTES]);
        try (Job job = CardAuthorisation.pipeline(key, 1000_00).start(JobOptions.inline())) {
            CardAuthorisation gateway = new CardAuthorisation(job);
            long second = 0;
            for (int i = 0; i < 1200; i++) {
                second += random.nextInt(i % 100 < 25 ? 15 : 2500);
                String card = "411111111111111" + random.nextInt(3);
                if (random.nextInt(30) == 0) {
                    boolean isStolen = !stolen.remove(card) && random.nextInt(4) == 0 && stolen.add(card);
                    gateway.report(card, isStolen);
                }
                Payment payment = new Payment(
                        "r" + i,
                        Instant.ofEpochSecond(second - (random.nextInt(50) == 0 ? random.nextInt(60) : 0)),
                        card,
                        random.nextLong(List.of(100, 5000, 5000, 120_000).get(random.nextInt(4))),
                        "shop " + random.nextInt(i < 600 ? 4 : 30),
                        random.nextInt(12) > 0
                                ? "US"
                                : List.of("FR", "FR", "JP", "ZZ").get(random.nextInt(4)));
                String wanted = decide(payment);

                assertThat(gateway.authorise(payment)).as("%s", payment).isEqualTo(wanted);
                if (random.nextInt(10) == 0) {
                    assertThat(gateway.authorise(payment)).isEqualTo(wanted);
                }
            }
            assertThat(job.metrics().rules()).hasSize(20).allMatch(rule -> rule.hits() > 0);
            assertThat(approved).hasSizeGreaterThan(100);
        }
    }

    private String decide(Payment payment) {
        tried.removeIf(old -> secondOf(old) < secondOf(payment) - DAY - HOUR);
        tried.add(payment);
        approved.add(payment);
        long spent = total(within(approved, DAY));
        String reasons = rulesFor(payment).entrySet().stream()
                .filter(Map.Entry::getValue)
                .map(rule -> '"' + rule.getKey() + '"')
                .collect(Collectors.joining(","));
        if (reasons.isEmpty()) {
            return "approved, " + spent + " spent";
        }
        approved.remove(payment);
        return "declined, [" + reasons + "]";
    }

    private Map<String, Boolean> rulesFor(Payment payment) {
        long cents = payment.cents();
        long probes = within(tried, 300).filter(each -> each.cents() < 200).count();
        long today = within(tried, DAY).count();
        Map<String, Boolean> rules = new LinkedHashMap<>();
        rules.put("malformed", cents <= 0);
        rules.put("stolen", stolen.contains(payment.card()));
        rules.put("large", cents > 1000_00);
        rules.put("large_abroad", cents > 500_00 && !payment.country().equals("US"));
        rules.put("embargo", payment.country().equals("ZZ"));
        rules.put("hourly_limit", total(within(approved, HOUR)) > 1500_00);
        rules.put("daily_limit", total(within(approved, DAY)) > 3000_00);
        rules.put(
                "abroad_limit",
                total(within(approved, DAY).filter(each -> !each.country().equals("US"))) > 1000_00);
        rules.put("tries_1m", within(tried, 60).count() > 3);
        rules.put("tries_5m", within(tried, 300).count() > 5);
        rules.put("tries_1h", within(tried, HOUR).count() > 12);
        rules.put("tries_1d", today > 40);
        rules.put("probes", probes > 2);
        rules.put("large_after_probe", probes > 0 && cents > 200_00);
        rules.put(
                "many_large",
                within(tried, DAY).filter(each -> each.cents() > 500_00).count() > 5);
        rules.put("unusual", today > 5 && cents * today > 5 * total(within(tried, DAY)));
        rules.put("merchants_5m", distinct(300, Payment::merchant) > 3);
        rules.put("merchants_1d", distinct(DAY, Payment::merchant) > 15);
        rules.put("countries_1h", distinct(HOUR, Payment::country) > 2);
        rules.put("countries_1d", distinct(DAY, Payment::country) > 3);
        return rules;
    }

    private long distinct(int seconds, Function<Payment, String> value) {
        return within(tried, seconds).map(value).distinct().count();
    }

    /** Those of the last one's card, in so many seconds up to its time. */
    private static Stream<Payment> within(List<Payment> payments, int seconds) {
        Payment last = payments.get(payments.size() - 1);
        return payments.stream()
                .filter(each -> secondOf(each) >= secondOf(last) - seconds && secondOf(each) <= secondOf(last))
                .filter(each -> each.card().equals(last.card()));
    }

    private static long secondOf(Payment payment) {
        return Objects.requireNonNull(payment.received()).getEpochSecond();
    }

    private static long total(Stream<Payment> payments) {
        return payments.mapToLong(Payment::cents).sum();
    }
}
