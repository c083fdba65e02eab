package io.millrace.cli.internal.remote;

import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.cli.internal.terminal.Terminal;
import io.millrace.server.internal.api.Job;
import io.millrace.server.internal.api.TapRequest;
import io.millrace.server.internal.api.TapResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code millrace tail}. */
@Command(
        name = "tail",
        description = "Print the latest rows of a job, and those that follow. The job never waits for it.")
final class TailCommand extends RemoteCommand {
    private static final int PAGE_ROWS = 1000;
    private static final long POLL_MS = 200;
    private static final Set<Job.State> ENDS = EnumSet.of(Job.State.STOPPED, Job.State.FINISHED, Job.State.FAILED);

    @Parameters(index = "0", paramLabel = "NAME", description = "The job.")
    private String name = "";

    @Parameters(index = "1", paramLabel = "NODE", arity = "0..1", description = "One of its nodes. Default: the last.")
    private String node = "";

    @Option(
            names = {"-n", "--last"},
            paramLabel = "N",
            description = "Start with the last N rows, up to 1000. Default: 10.")
    private int last = 10;

    @Option(names = "--no-follow", description = "Print those, and end.")
    private boolean noFollow;

    @Option(names = "--limit", paramLabel = "N", description = "End after N rows.")
    private long limit = Long.MAX_VALUE;

    TailCommand(Terminal terminal) {
        super(terminal);
    }

    @Override
    public Integer call() throws IOException, InterruptedException {
        checkRange("-n", last, 0, PAGE_ROWS);
        checkRange("--limit", limit, 1, Long.MAX_VALUE);
        ControlClient client = client();
        RowPrinter printer = new RowPrinter(terminal, json);
        // To the API, a limit of 0 is its default.
        TapResponse page = tap(client, "", Math.max(last, 1));
        if (page.hasOpenedMs()) {
            terminal.warn("'" + page.getNode() + "' keeps rows only while it is watched, so it has none from before "
                    + Instant.ofEpochMilli(page.getOpenedMs()));
        } else if (page.getClosed()) {
            terminal.warn(
                    "'" + page.getNode()
                            + "' keeps rows only while it is watched, and the job has ended: put an inspector after it to keep them always");
        }
        long left = limit - print(printer, page, Math.min(last, limit));
        while (!noFollow && left > 0) {
            boolean hadEnded = ENDS.contains(page.getState());
            if (!hadEnded && page.getRowsCount() < PAGE_ROWS && page.getSkipped() == 0) {
                TimeUnit.MILLISECONDS.sleep(POLL_MS);
            }
            page = tap(client, page.getCursor(), PAGE_ROWS);
            if (page.getSkipped() > 0) {
                terminal.warn("skipped " + ApiText.count(page.getSkipped(), "row")
                        + " that came too fast to show, or too large");
            }
            if (page.getGap()) {
                terminal.warn("the tap was closed for a time, so rows may be missing here");
            }
            left -= print(printer, page, left);
            // Only a page that was asked for after the end shows that no row is left.
            if (hadEnded && ENDS.contains(page.getState()) && page.getRowsCount() == 0) {
                return ended(client, page.getState());
            }
        }
        return ExitCodes.SUCCESS;
    }

    private TapResponse tap(ControlClient client, String cursor, int rows) throws IOException {
        TapRequest request = TapRequest.newBuilder()
                .setName(name)
                .setNode(node)
                .setCursor(cursor)
                .setLimit(rows)
                .build();
        return client.call("Tap", request, TapResponse.newBuilder(), ControlClient.SOON)
                .build();
    }

    private static int print(RowPrinter printer, TapResponse page, long most) throws IOException {
        int count = (int) Math.min(page.getRowsCount(), most);
        printer.print(page.getColumnsList(), page.getRowsList().subList(0, count));
        return count;
    }

    private int ended(ControlClient client, Job.State state) throws IOException {
        if (state == Job.State.FAILED) {
            terminal.say("millrace: '" + name + "' failed: "
                    + client.job(name).getJob().getError());
            return ExitCodes.FAILED;
        }
        terminal.say("millrace: '" + name + "' has " + ApiText.of(state));
        return ExitCodes.SUCCESS;
    }
}
