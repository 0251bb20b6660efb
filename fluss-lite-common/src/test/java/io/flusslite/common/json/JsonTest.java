package io.flusslite.common.json;

import static io.flusslite.common.Refusals.assertInvalid;
import static io.flusslite.common.Refusals.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.flusslite.common.RandomData;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.protocol.Failure;
import io.flusslite.common.table.Schema;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import io.flusslite.common.table.TablePath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
    record Note(long noteId, List<String> lines, Optional<String> title, OptionalLong dueMillis) {}

    private static final Note BARE =
            new Note(1, List.of("a"), Optional.empty(), OptionalLong.empty());

    @Test
    void theStoredFormHasAVersionSnakeCaseAndNothingAbsent() {
        byte[] stored = Json.writeVersioned(BARE, 2);

        assertThat(stored)
                .asString(UTF_8)
                .isEqualTo("{\"version\":2,\"note_id\":1,\"lines\":[\"a\"]}");
        assertThat(Json.readVersioned(stored, Note.class, 2, "A note")).isEqualTo(BARE);
    }

    @Test
    void unknownFieldsAreIgnoredAndANullOptionalIsEmpty() {
        assertThat(read("{'version':1,'note_id':1,'lines':['a'],'title':null,'later':{}}"))
                .isEqualTo(BARE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "null",
                "[]",
                "{'note_id':1,'lines':[]}",
                "{'version':1,'lines':[]}",
                "{'version':1,'note_id':1}",
                "{'version':1,'note_id':null,'lines':[]}",
                "{'version':1,'note_id':1,'lines':null}",
                "{'version':1,'note_id':1,'lines':[null]}",
                "{'version':1,'note_id':'x','lines':[]}",
                "{'version':1,'note_id':1,'lines':[]} {}",
                "{'version':1,'note_id':1,'lin"
            })
    void whatIsMissingNullOrMalformedIsCorrupt(String json) {
        assertRefused(() -> read(json), ErrorCode.CORRUPT, "A note is damaged");
    }

    @Test
    void aNewerVersionIsRefusedBeforeItsFieldsAreLookedAt() {
        assertRefused(
                () -> read("{'version':2}"),
                ErrorCode.INCOMPATIBLE,
                "version 2",
                "up to version 1");
    }

    @Test
    void aRecordsOwnRefusalComesThrough() {
        assertInvalid(
                () -> Json.read(bytes("{'database':'d','table':'$'}"), TablePath.class, "A name"),
                "reserved");
    }

    @Test
    void aTableOfAnyTypesComesBack() {
        RandomData data = new RandomData(1);
        Schema schema =
                new Schema(
                        4, RandomData.columns(RandomData.times(60, () -> data.type(3))), List.of());
        TableDefinition definition =
                new TableDefinition(
                        schema, List.of(), Map.of("camelCase", ""), Optional.of("\"é\n"), Map.of());
        TableInfo table = new TableInfo(Long.MAX_VALUE, new TablePath("d", "t"), definition, 3, 9);

        assertThat(Json.read(Json.write(table), TableInfo.class, "A table")).isEqualTo(table);
    }

    @Test
    void anErrorCodeOfANewerServerKeepsItsMessage() {
        assertThat(Json.read(bytes("{'code':'NEW','message':'why'}"), Failure.class, "An answer"))
                .isEqualTo(new Failure(ErrorCode.INTERNAL, "why"));
    }

    private static Note read(String json) {
        return Json.readVersioned(bytes(json), Note.class, 1, "A note");
    }

    private static byte[] bytes(String json) {
        return json.replace('\'', '"').getBytes(UTF_8);
    }
}
