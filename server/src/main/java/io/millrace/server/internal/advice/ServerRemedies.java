package io.millrace.server.internal.advice;

import io.millrace.row.diagnostic.Setting;
import io.millrace.row.diagnostic.Setting.Scope;

/** The settings that the server's own errors advise. Those of a start have the names of the engine's. */
public final class ServerRemedies {
    public static final Setting DATA = new Setting(Scope.HOST, "data", "ServerSettings.data");
    public static final Setting PORT = new Setting(Scope.HOST, "port", "ServerSettings.address");
    public static final Setting ALLOW_DIR = new Setting(Scope.HOST, "allowDir", "ServerSettings.allowedFolders");
    public static final Setting REBUILD = new Setting(Scope.START, "rebuild", "JournalOptions.rebuild");
    public static final Setting ALLOW_LOSS = new Setting(Scope.START, "allowLoss", "JournalOptions.allowLoss");

    private ServerRemedies() {}
}
