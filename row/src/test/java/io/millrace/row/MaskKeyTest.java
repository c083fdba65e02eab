package io.millrace.row;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class MaskKeyTest {
    private static final String SECRET = "0123456789abcdef0123456789abcdef";
    private static final MaskKey KEY = MaskKey.of(SECRET);
    private static final MaskKey OTHER = MaskKey.of(SECRET + "!");

    @Test
    void aTokenHasTheFirst96BitsOfTheJdksHmac() throws Exception {
        Random random = new Random(21);
        for (int round = 0; round < 300; round++) {
            byte[] secret = new byte[32 + round / 2];
            random.nextBytes(secret);
            String value = random.ints(round, 0x20, 0x900)
                    .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                    .toString();
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(secret, "HmacSHA256"));
            String mark = Base64.getUrlEncoder()
                    .encodeToString(mac.doFinal(new byte[] {-1}))
                    .substring(0, 6);
            String hash = Base64.getUrlEncoder()
                    .encodeToString(mac.doFinal(value.getBytes(StandardCharsets.UTF_8)))
                    .substring(0, 16);

            assertThat(MaskKey.of(secret).token(value)).isEqualTo("m#" + mark + hash);
        }
    }

    @Test
    void aTokenIsNotTokenizedAgain() {
        assertThat(KEY.token(KEY.token("4111111111111111"))).isEqualTo(KEY.token("4111111111111111"));
        assertThatThrownBy(() -> KEY.token(OTHER.token("1"))).hasMessageContaining("a token of another mask key");
    }

    @Test
    void noTokenOfManyOtherKeysPassesForThisOnes() {
        Tokenizer own = KEY.newTokenizer();

        assertThat(IntStream.range(0, 20_000)
                        .mapToObj(i -> MaskKey.of(SECRET + i).checkValue()))
                .noneMatch(token -> own.isOwn(token.getBytes(StandardCharsets.US_ASCII), 0));
    }

    @Test
    void aNumberCountsByItsDigitsAndOtherValuesAsTheyAre() {
        assertThat(List.of(
                        " 4111111111111111\t",
                        "4111 1111 1111 1111",
                        "4111-1111-1111-1111",
                        "4111111111111111.00",
                        "'4111111111111111",
                        "=\"4111111111111111\"",
                        "0004111111111111111"))
                .extracting(KEY::token)
                .containsOnly(KEY.token("4111111111111111"));
        assertThat(KEY.token("3782 822463 10005")).isEqualTo(KEY.token("378282246310005"));
        assertThat(KEY.token("4111 1111 1111 1111 003")).isEqualTo(KEY.token("4111111111111111003"));
        assertThat(KEY.token("100.0")).isEqualTo(KEY.token("100"));
        assertThat(List.of(
                        "4111111111111111",
                        "41-11111111111111",
                        "411-1111111111111",
                        "4111111111111111.5",
                        "4111111111111112",
                        "04111111111111112",
                        "7",
                        "007",
                        "-7",
                        "7-",
                        "7.",
                        "70",
                        "0",
                        ".0",
                        "",
                        " ",
                        "'",
                        "a",
                        " a",
                        "1".repeat(40),
                        "1".repeat(41)))
                .extracting(KEY::token)
                .doesNotHaveDuplicates();
    }

    @Test
    void aKeyIsLongAndNeverShown() {
        assertThatThrownBy(() -> MaskKey.of("hunter2"))
                .hasMessageContaining("has 7 bytes")
                .hasMessageNotContaining("hunter2");
        assertThat(KEY + KEY.checkValue()).doesNotContain(SECRET.substring(0, 8));
        assertThat(MaskKey.of(SECRET + "\n")).isEqualTo(KEY).isNotEqualTo(OTHER);
    }

    @Test
    void aClearValueIsNeverSilentlyUnequalToAToken() {
        Schema schema = Schema.builder().masked("card").build();
        StringField card = schema.stringField("card");
        RowWriter row = schema.newRow().set(card, KEY.token("5"));
        List<String> values = IntStream.range(0, 9).mapToObj(Integer::toString).toList();

        assertThat(row.contentEquals(card, KEY.token("5"))).isTrue();
        assertThatThrownBy(() -> row.contentEquals(card, "5")).hasMessageContaining("MaskKey.token");
        assertThatThrownBy(() -> OTHER.tokens(values).contains(row, card))
                .hasMessageContaining("no token of this list's key");
        for (int value = 0; value < 12; value++) {
            assertThat(KEY.tokens(values).contains(row.set(card, KEY.token("" + value)), card))
                    .isEqualTo(value < 9);
        }
        assertThat(KEY.tokens(values).contains(row.clear(), card)).isFalse();
    }

    @Test
    void noMoreThanTheFirstSixAndLastFourDigitsAreKept() {
        assertThatThrownBy(() -> Schema.builder().masked("card").firstDigits("bin", "card", 8))
                .hasMessageContaining("keep 1 to 6");
        assertThatThrownBy(() -> Schema.builder().masked("card").lastDigits("end", "card", 5))
                .hasMessageContaining("keep 1 to 4");
        assertThatThrownBy(() -> Schema.builder()
                        .masked("card")
                        .lastDigits("a", "card", 2)
                        .lastDigits("b", "card", 4))
                .hasMessageContaining("kept twice");
        assertThatThrownBy(() -> Schema.builder().string("card").lastDigits("end", "card", 4))
                .hasMessageContaining("STRING MASKED");
    }
}
