package io.millrace.engine.internal.lifecycle;

import io.millrace.row.diagnostic.Remedy;
import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Setting.Scope;

/** The settings that the engine's errors advise. */
public final class JobRemedies {
    public static final Setting SKIP = new Setting(Scope.START, "skip", "JournalOptions.skip");
    /** Its value is {@code SINK=ID}. */
    public static final Setting SKIP_OUTPUT = new Setting(
            Scope.START,
            "skipOutput",
            "JournalOptions.skipOutput",
            value -> quoted(value.substring(0, value.lastIndexOf('='))) + ", "
                    + value.substring(value.lastIndexOf('=') + 1));

    public static final Setting REBUILD = new Setting(Scope.START, "rebuild", "JournalOptions.rebuild");
    public static final Setting ALLOW_LOSS = new Setting(Scope.START, "allowLoss", "JournalOptions.allowLoss");

    /** Its value is {@code OLD=NEW}. */
    public static final Setting RENAME = new Setting(
            Scope.HOST, "rename", "JournalOptions.rename", value -> quoted(value.replaceFirst("=", "\", \"")));

    public static final Setting RECOMPUTE_TAIL =
            new Setting(Scope.HOST, "recomputeTail", "JournalOptions.recomputeTail");
    public static final Setting DROP_STATE =
            new Setting(Scope.HOST, "dropState", "JournalOptions.dropStateOf", JobRemedies::quoted);
    public static final Setting EVENT_TIME = new Setting(Scope.HOST, "eventTime", "Replay.byEventTime");
    public static final Setting BACK_TEST = new Setting(Scope.HOST, "query", "Replay.backTest");
    public static final Setting TRIAL_TABLE = new Setting(Scope.HOST, "table", "Replay.table");
    public static final Setting RETRY_FOR = new Setting(Scope.HOST, "retryFor", "JobOptions.retryFor");
    public static final Setting ON_ERROR =
            new Setting(Scope.PIPELINE, "onError", "Pipeline.onBadRow", value -> "FailurePolicy." + value + "()");

    /** A new journal writes every row again. It refuses a file that has content, but can't tell what a topic or a table holds. */
    public static final Remedy START_OVER = Remedy.of("start over with a new journal folder and new outputs");

    private JobRemedies() {}

    private static String quoted(String name) {
        return '"' + name + '"';
    }
}
