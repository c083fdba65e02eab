package io.millrace.cli.internal.options;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option that names MaxMind files. */
public final class GeoIpFlags {
    @Option(
            names = "--geoip",
            paramLabel = "FILE",
            description = "A MaxMind .mmdb file for geoip to look addresses up in. Repeat it for several.")
    private List<Path> files = new ArrayList<>();

    public List<Path> paths() {
        return List.copyOf(files);
    }
}
