package io.millrace.cli.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.maxmind.db.Reader;
import com.sun.management.ThreadMXBean;
import io.millrace.cli.internal.terminal.ExitCodes;
import io.millrace.engine.Job;
import io.millrace.engine.JobOptions;
import io.millrace.engine.JournalOptions;
import io.millrace.engine.Pipeline;
import io.millrace.engine.Publisher;
import io.millrace.engine.Replay;
import io.millrace.engine.tooling.ReferenceFile;
import io.millrace.query.Inputs;
import io.millrace.query.Query;
import io.millrace.query.QueryRun;
import io.millrace.row.Schema;
import io.millrace.row.StringField;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.math.BigInteger;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeoIpTest {
    private static final Schema IPS = Schema.builder().string("ip").build();

    @TempDir
    Path folder;

    private Path city;
    private Path asn;
    private Path visits;

    @BeforeEach
    void writeFiles() throws IOException {
        city = new MmdbWriter(6, 28)
                .put("10.0.0.0/8", Map.of("country", Map.of("iso_code", "CH")))
                .put(
                        "10.1.2.0/24",
                        Map.of(
                                "country",
                                Map.of("iso_code", "CH"),
                                "city",
                                Map.of("names", Map.of("en", "Zurich", "de", "Zürich")),
                                "location",
                                Map.of("latitude", 47.25),
                                "subdivisions",
                                List.of(Map.of("iso_code", "ZH")),
                                "traits",
                                Map.of("is_anycast", true)))
                .put("2001:db8::/32", Map.of("country", Map.of("iso_code", "SE")))
                .write(folder.resolve("city.mmdb"));
        asn = new MmdbWriter(4, 24)
                .put(
                        "10.1.0.0/16",
                        Map.of(
                                "autonomous_system_number",
                                4_200_000_000L,
                                "huge",
                                BigInteger.TWO.pow(64).subtract(BigInteger.ONE)))
                .write(folder.resolve("asn.mmdb"));
        visits = Files.writeString(folder.resolve("visits.csv"), "ip,n\n10.1.2.3,1\n2001:db8::1,2\n11.0.0.1,3\n");
    }

    @ParameterizedTest
    @CsvSource({"4, 24", "6, 24", "6, 28", "6, 32"})
    void randomNetworksGiveWhatTheLibraryReads(int ipVersion, int recordBits) throws IOException {
        Random random = new Random(recordBits + ipVersion);
        MmdbWriter writer = new MmdbWriter(ipVersion, recordBits);
        List<InetAddress> addresses = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            byte[] address = new byte[ipVersion == 6 && i % 2 == 1 ? 16 : 4];
            for (int at = 0; at < address.length; at++) {
                address[at] = (byte)
                        (at == 0 ? 0x30 + random.nextInt(0xC0) : random.nextInt(3) == 0 ? 0 : random.nextInt(256));
            }
            int bits = 8 + random.nextInt(address.length * 8 - 7);
            writer.put(
                    address,
                    bits,
                    i % 9 == 0 ? Map.of("other", "x") : Map.of("v", "v" + random.nextInt(40), "row", (long) i));
            for (int flipped :
                    new int[] {bits - 1, Math.min(bits, address.length * 8 - 1), random.nextInt(address.length * 8)}) {
                byte[] near = address.clone();
                near[flipped / 8] ^= (byte) (0x80 >> (flipped % 8));
                addresses.add(InetAddress.getByAddress(near));
            }
            addresses.add(InetAddress.getByAddress(address));
            if (ipVersion == 6 && address.length == 4) {
                addresses.add(InetAddress.getByAddress(
                        Arrays.copyOf(new byte[] {0x20, 0x02, address[0], address[1], address[2], address[3]}, 16)));
            }
        }
        Path file = (ipVersion == 6 ? writer.aliasSixToFour() : writer).write(folder.resolve("random.mmdb"));

        List<Object> expected = new ArrayList<>();
        try (Reader reader = new Reader(file.toFile())) {
            for (InetAddress address : addresses) {
                Map<?, ?> record = reader.get(address, Map.class);
                expected.add(record == null ? null : record.get("v"));
            }
        }
        String[] texts = addresses.stream()
                .map(address -> address.getHostAddress().replaceFirst("(:0)+(:|$)", "::"))
                .toArray(String[]::new);
        assertThat(values("geoip(ip, 'v')", List.of(file), texts))
                .isEqualTo(expected)
                .contains(null, "v1", "v39");
    }

    @Test
    void onlyWholeAddressesAreLookedUp() throws IOException {
        List<Path> all = List.of(new MmdbWriter(6, 24)
                .put("::/1", Map.of("v", "low"))
                .put("8000::/1", Map.of("v", "high"))
                .put("1.2.3.4/32", Map.of("v", "four"))
                .put("1:0:0:0:0:0:102:304/128", Map.of("v", "six"))
                .write(folder.resolve("all.mmdb")));
        String call = "geoip(ip, 'v')";
        assertThat(values(call, all, "1.2.3.4", " 1.2.3.4\t", "::ffff:1.2.3.4", "::FFFF:102:304", "::1.2.3.4"))
                .containsOnly("four");
        assertThat(values(call, all, "1::102:304", "1::1.2.3.4", "0001:0:0:0:0:0:1.2.3.4", "1:0:0:0:0::102:304"))
                .containsOnly("six");
        assertThat(values(call, all, "::", "0.0.0.0", "255.255.255.255", "ffff::", "ffff:2:3:4:5:6:7::"))
                .containsExactly("low", "low", "low", "high", "high");
        assertThat(values(
                        call,
                        all,
                        "",
                        " ",
                        "localhost",
                        "1.2.3",
                        "1.2.3.",
                        "1.2.3.4.5",
                        "1.2.3.256",
                        "1.2.3.0004",
                        "01.2.3.4",
                        "1..3.4",
                        "16909060",
                        "1.2.3.4:80",
                        "1.2.3.4/24",
                        ":",
                        ":::",
                        "1:",
                        ":1",
                        "1::2::3",
                        "1:::2",
                        "1::2:",
                        "12345::",
                        "g::",
                        "1:2:3:4:5:6:7",
                        "1:2:3:4:5:6:7:8:9",
                        "1:2:3:4:5:6:7:8::",
                        "1:2:3:4:5:6:7:1.2.3.4",
                        "::1.2.3",
                        "::1.2.3.4:5",
                        "[::1]",
                        "١.2.3.4",
                        null))
                .containsOnlyNulls();
    }

    @Test
    void eachValueHasItsTypeAndComesOfTheFirstFileThatHasIt() {
        List<Path> both = List.of(asn, city);
        String[] ips = {"10.1.2.3", "10.9.9.9", "2001:db8::7"};
        assertThat(values("geoip(ip)", both, ips)).containsExactly("CH", "CH", "SE");
        assertThat(values("geoip(ip, 'city')", both, ips)).containsExactly("Zurich", null, null);
        assertThat(values("geoip(ip, 'city.names.de')", both, ips)).containsExactly("Zürich", null, null);
        assertThat(values("geoip(ip, 'subdivisions[0].iso_code')", both, ips)).containsExactly("ZH", null, null);
        assertThat(values("geoip(ip, 'latitude') * 2", both, ips)).containsExactly(94.5, null, null);
        assertThat(values("geoip(ip, 'traits.is_anycast')", both, ips)).containsExactly(true, null, null);
        assertThat(values("geoip(ip, 'asn') + 1", both, ips)).containsExactly(4_200_000_001L, null, null);
        assertThat(values("geoip(ip, 'huge')", both, ips)).containsExactly("18446744073709551615", null, null);
    }

    @Test
    void aRowMakesNoGarbage() {
        Pipeline pipeline = Pipeline.named("geo");
        long[] found = new long[1];
        Query.parse("SELECT geoip(ip) AS c, geoip(ip, 'latitude') AS l FROM ips WHERE geoip(ip) IS NOT NULL")
                .geoIp(city)
                .addTo(pipeline, IPS)
                .to(row -> found[0]++);
        StringField ip = IPS.stringField("ip");
        String[] texts = {"10.1.2.3", "2001:db8::1", "11.0.0.1", "nothing"};
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Job job = pipeline.start(JobOptions.inline())) {
            Publisher ips = job.publisher("ips");
            long before = 0;
            for (int i = 0; i < 40_000; i++) {
                before = i == 20_000 ? threads.getCurrentThreadAllocatedBytes() : before;
                ips.row().set(ip, texts[i % 4]);
                ips.publish();
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(20_000);
        }
        assertThat(found[0]).isEqualTo(20_000);
    }

    @Test
    void whatIsWrongIsNamed() throws IOException {
        assertThat(Ran.command("run", "SELECT geoip(ip) FROM v", visits).err()).contains("no MaxMind file", "--geoip");
        assertThat(errorOf("geoip(n)", city)).contains("as text");
        assertThat(errorOf("geoip(ip, 'citty')", city)).contains("'citty'", "Did you mean 'city'");
        assertThat(errorOf("geoip(ip, 'city.names')", city)).contains("city.names.de, city.names.en");
        assertThat(errorOf("geoip(ip)", asn)).contains("no address has a value 'country_code'", "asn");
        assertThat(errorOf("geoip(ip)", folder.resolve("none.mmdb"))).contains("there is no file");
        assertThat(errorOf("geoip(ip)", visits)).contains("no sound MaxMind DB file");
        assertThat(errorOf("geoip(ip)", Files.write(folder.resolve("a.gz"), new byte[] {0x1F, (byte) 0x8B, 8})))
                .contains("unpack it");
        byte[] sound = Files.readAllBytes(city);
        byte[] tar = new byte[512 + sound.length];
        System.arraycopy(sound, 0, tar, 512, sound.length);
        assertThat(errorOf("geoip(ip)", Files.write(folder.resolve("shifted.mmdb"), tar)))
                .contains("no sound");
        System.arraycopy("ustar".getBytes(StandardCharsets.US_ASCII), 0, tar, 257, 5);
        assertThat(errorOf("geoip(ip)", Files.write(folder.resolve("a.tar"), tar)))
                .contains("unpack it");
        Path loop = new MmdbWriter(4, 24).put(new byte[4], 3, 0).write(folder.resolve("loop.mmdb"));
        assertThat(errorOf("geoip(ip)", loop)).contains("deeper than an address");
    }

    @Test
    void pipesAndFilesAddTheField() throws IOException {
        assertThat(Ran.command(
                                "run",
                                "--geoip",
                                city,
                                "cat " + visits
                                        + " | geoip .ip | geoip .ip -v city --as town --otherwise none | cut .country_code .town",
                                "--output-format",
                                "csv")
                        .out())
                .isEqualTo("country_code,town\nCH,Zurich\nSE,none\n,none\n");
        String graph = """
                {"name": "g", "geoip": "%s", "graph": {"nodes": [{"id": "in", "source": {"path": "%s"}}, {"id": "geo", "geoIp": {"ipField": "ip", "outputField": ""}}],
                 "edges": [{"fromId": "in", "toId": "geo"}]}}""".formatted(city, visits);
        assertThat(Ran.command("run", Files.writeString(folder.resolve("g.millrace.json"), graph))
                        .out())
                .contains("\"n\":1,\"country_code\":\"CH\"", "\"n\":3,\"country_code\":null");
        assertThat(Ran.command("run", Files.writeString(folder.resolve("g.typestream.json"), graph))
                        .out())
                .contains("\"n\":1,\"country_code\":\"CH\"", "\"n\":3,\"country_code\":\"UNKNOWN\"");
    }

    @Test
    void aJournalReplaysEachRowWithTheFileOfItsTime() throws IOException {
        Path journal = folder.resolve("journal");
        Path monthly = folder.resolve("monthly.mmdb");
        for (String code : List.of("AA", "BB", "AA")) {
            visit(MmdbWriter.ofCountry(monthly, code), journal);
        }
        Files.delete(monthly);
        assertThat(Ran.command("replay", journal, "--output-format", "csv").out())
                .isEqualTo("c,n\nAA,1\nBB,1\nAA,2\n");
        assertThat(Ran.command("replay", journal, "--verify").err()).contains("3 rows match");
        assertThat(Ran.command(
                                "replay",
                                journal,
                                "--query",
                                "SELECT geoip(ip) AS c FROM v",
                                "--geoip",
                                city,
                                "--output-format",
                                "csv")
                        .out())
                .isEqualTo("c\nCH\nCH\nCH\n");
    }

    @Test
    void aDamagedCopyIsFoundAndAStartMendsIt() throws IOException {
        Path journal = folder.resolve("journal");
        visit(city, journal);
        Path copy = Files.writeString(
                journal.resolve("files").resolve(ReferenceFile.of(city).sha256()), "x");
        Ran check = Ran.command("journal", "check", journal);
        assertThat(check.exit()).isOne();
        assertThat(check.out() + check.err()).contains(copy + " is damaged");
        visit(city, journal);
        assertThat(Ran.command("journal", "check", journal).exit()).isZero();
    }

    @Test
    void aCopyGoesAfterItsEntries() throws Exception {
        Path journal = folder.resolve("journal");
        Path monthly = folder.resolve("monthly.mmdb");
        for (String code : List.of("AA", "BB", "CC")) {
            try (Job job = countries(MmdbWriter.ofCountry(monthly, code))
                    .start(JobOptions.inline()
                            .journal(JournalOptions.in(journal).retainBytes(1 << 16)))) {
                Publisher ips = job.publisher("ips");
                for (int i = 0; i < (code.equals("CC") ? 1 : 5); i++) {
                    ips.row().set(IPS.stringField("ip"), "10.0.0.1" + " ".repeat(70_000));
                    ips.publish();
                    job.checkpoint();
                }
            }
        }
        try (Stream<Path> copies = Files.list(journal.resolve("files"))) {
            assertThat(copies).hasSize(2);
        }
        assertThat(Ran.command("journal", "check", journal).exit()).isZero();
        assertThat(Ran.command("replay", journal, "--output-format", "csv").out())
                .endsWith("CC,1\n");
    }

    @Test
    void aReplayAgainstAnotherFileIsRefused() throws IOException {
        Path journal = folder.resolve("journal");
        visit(city, journal);
        Path other = MmdbWriter.ofCountry(folder.resolve("other.mmdb"), "XX");
        assertThat(Replay.of(journal).verify(countries(city)).difference()).isEmpty();
        assertThatThrownBy(() -> Replay.of(journal).verify(countries(other)))
                .hasMessageContaining("other files")
                .hasMessageContaining(journal.resolve("files").toString());
    }

    private static void visit(Path file, Path journal) {
        try (Job job = countries(file).start(JobOptions.inline().journal(journal))) {
            Publisher ips = job.publisher("ips");
            ips.row().set(IPS.stringField("ip"), "10.0.0.1");
            ips.publish();
        }
    }

    private static Pipeline countries(Path file) {
        Pipeline pipeline = Pipeline.named("geo");
        Query.parse("SELECT geoip(ip) AS c, count(*) AS n FROM ips GROUP BY geoip(ip)")
                .geoIp(file)
                .addTo(pipeline, IPS)
                .to(row -> {});
        return pipeline;
    }

    private String errorOf(String expression, Path file) {
        Ran ran = Ran.command("run", "SELECT " + expression + " FROM v", visits, "--geoip", file);
        assertThat(ran.exit()).isEqualTo(ExitCodes.MISUSED);
        return ran.err();
    }

    private static List<Object> values(String expression, List<Path> files, String... ips) {
        List<Object> values = new ArrayList<>();
        try (QueryRun run = Query.parse("SELECT " + expression + " AS v FROM ips")
                .geoIp(files.toArray(Path[]::new))
                .start(Inputs.none().stream("ips", IPS))) {
            for (String ip : ips) {
                values.add(
                        run.emitSync(Collections.singletonMap("ip", ip)).get(0).get("v"));
            }
        }
        return values;
    }
}
