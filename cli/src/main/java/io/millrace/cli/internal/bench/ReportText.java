package io.millrace.cli.internal.bench;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.millrace.engine.InputMetrics;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * Formats a report, for a person or as one line of JSON.
 *
 * @param job how the job ran, in a few words
 */
public record ReportText(BenchReport report, RecordedRows tape, String job) {
    private static final List<Percentile> PERCENTILES = List.of(
            new Percentile("p50", 50),
            new Percentile("p90", 90),
            new Percentile("p99", 99),
            new Percentile("p99.9", 99.9),
            new Percentile("p99.99", 99.99),
            new Percentile("max", 100));

    private record Percentile(String name, double value) {}

    public String table() {
        BenchReport.Throughput flat = report.throughput();
        StringBuilder text = new StringBuilder();
        text.append(format(
                "input       %s %,d rows, sent from memory again and again%s\n",
                tape.isWhole() ? "all" : "only the first",
                tape.rows(),
                tape.lapNs() == 0 ? "" : ", " + describe(Duration.ofNanos(tape.lapNs())) + " later each time"));
        text.append(format("job         %s; results are made and discarded\n", job));
        text.append(format("machine     %s\n", machine()));
        text.append(format(
                "counts      %,d rows in, %,d out, %,d late, %,d bad, %,d early, warm-up included\n\n",
                report.total(InputMetrics::read),
                report.metrics().rowsOut(),
                late(),
                bad(),
                report.total(InputMetrics::early)));
        text.append(format(
                "throughput  %,.0f events/s, %,.1f ns and %,.3f bytes allocated per event (%,d events, %,d rows out)\n%s\n",
                flat.eventsPerSecond(),
                flat.nsPerEvent(),
                flat.bytesPerEvent(),
                flat.events(),
                flat.rowsOut(),
                flat.wasWarm()
                        ? ""
                        : "            NOT WARM: the JIT was still compiling, so try a longer --duration\n"));
        text.append(
                        "latency     in microseconds, from when a row was due to be sent until the job had processed it and\n")
                .append("            made any results. The bare ring only hands the same rows to another thread.\n\n")
                .append(format("%13s  %-9s", "events/s", ""));
        PERCENTILES.forEach(percentile -> text.append(format(" %10s", percentile.name)));
        text.append(format(" %11s\n", "rows timed"));
        for (BenchReport.Latency latency : report.latencies()) {
            text.append(line(format("%,d", latency.rowsPerSecond()), "query", latency.job()))
                    .append(line("", "bare ring", latency.ring()));
        }
        return text.toString();
    }

    public String json() throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("job", job);
            json.writeStringField("machine", machine());
            json.writeNumberField("input_rows", tape.rows());
            json.writeBooleanField("whole_input", tape.isWhole());
            json.writeNumberField("input_rows_left_out", tape.badRows());
            json.writeNumberField("lap_ns", tape.lapNs());
            json.writeNumberField("rows_in", report.total(InputMetrics::read));
            json.writeNumberField("rows_out", report.metrics().rowsOut());
            json.writeNumberField("late", late());
            json.writeNumberField("bad", bad());
            json.writeNumberField("early", report.total(InputMetrics::early));
            BenchReport.Throughput flat = report.throughput();
            json.writeObjectFieldStart("throughput");
            json.writeNumberField("events", flat.events());
            json.writeNumberField("rows_out", flat.rowsOut());
            json.writeNumberField("events_per_second", Math.round(flat.eventsPerSecond()));
            json.writeNumberField("ns_per_event", flat.nsPerEvent());
            json.writeNumberField("bytes_per_event", flat.bytesPerEvent());
            json.writeBooleanField("cut_short", flat.wasCutShort());
            json.writeBooleanField("warm", flat.wasWarm());
            json.writeEndObject();
            json.writeArrayFieldStart("latency");
            for (BenchReport.Latency latency : report.latencies()) {
                json.writeStartObject();
                json.writeNumberField("rate", latency.rowsPerSecond());
                write(json, "query", latency.job());
                write(json, "bare_ring", latency.ring());
                json.writeEndObject();
            }
            json.writeEndArray();
            json.writeEndObject();
        }
        return text.toString();
    }

    private long late() {
        return report.total(InputMetrics::late);
    }

    private long bad() {
        return report.total(InputMetrics::bad) + report.metrics().badResults();
    }

    private static void write(JsonGenerator json, String name, BenchReport.Paced paced) throws IOException {
        json.writeObjectFieldStart(name);
        json.writeBooleanField("sustained", paced.wasSustained());
        json.writeNumberField("reached_rate", Math.round(paced.reachedRowsPerSecond()));
        json.writeNumberField("rows_timed", paced.latencyNs().getTotalCount());
        for (Percentile percentile : PERCENTILES) {
            json.writeNumberField(
                    percentile.name.replace('.', '_') + "_ns",
                    paced.latencyNs().getValueAtPercentile(percentile.value));
        }
        json.writeEndObject();
    }

    private static String line(String rate, String name, BenchReport.Paced paced) {
        StringBuilder line = new StringBuilder(format("%13s  %-9s", rate, name));
        for (Percentile percentile : PERCENTILES) {
            double micros = paced.latencyNs().getValueAtPercentile(percentile.value) / 1e3;
            line.append(format(micros < 100 ? " %,10.2f" : " %,10.0f", micros));
        }
        return line.append(format(" %,11d", paced.latencyNs().getTotalCount()))
                .append(
                        paced.wasSustained()
                                ? ""
                                : format("  NOT SUSTAINED: reached %,.0f/s", paced.reachedRowsPerSecond()))
                .append('\n')
                .toString();
    }

    private static String describe(Duration lap) {
        return lap.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }

    private static String machine() {
        return Runtime.getRuntime().availableProcessors() + " CPUs, " + System.getProperty("os.name") + " "
                + System.getProperty("os.arch") + ", JDK " + System.getProperty("java.version");
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
