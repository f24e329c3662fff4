import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils._core.errors import InvalidInput
from plugins.module_utils._core.yaml.reader import read_yaml
from plugins.module_utils._core.yaml.writer import as_yaml


def value_of(text):
    (document,) = read_yaml(text.encode(), "f")
    return document.value


# The values in these two tables are what kubectl 1.34 printed.
@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("on", True), ("y", True), ("No", False), ("~", None), ("'on'", "on"), ("!!str 1", "1")],
        *[("1e3", 1000), ("0644", 420), ("0x1F", 31), ("1_000", 1000), ("089", 89), ("1.5", 1.5), ("1e999", "1e999")],
        *[("oN", "oN"), ("nULL", "nULL"), ("inf", "inf"), ("_1", "_1"), ("1_", 1), ("._5", "._5"), (".5_0", 0.5)],
        *[("0o7", 7), ("0B1", 1), ("0b-1", -1), ("-0x1", -1), ("0x", "0x"), ("0x1p3", "0x1p3"), ("0_x1", 1)],
        *[("1.0", 1), ("-0.0", 0), ("1.10", 1.1), ("+.5", 0.5), ("1e-7", 1e-7), ("1e21", 1e21), ("1e-999", 0)],
        *[("9223372036854775807", 2**63 - 1), ("9223372036854775808", 9223372036854776000)],
        *[("0x00000000000000000001", 1), ("-0xFFFFFFFFFFFFFFFF", "-0xFFFFFFFFFFFFFFFF")],
        *[("!!int '1'", 1), ("!!float 1", 1), ("!!bool yes", True), ("!!binary aGk=", "hi"), ("! 1", "1")],
        *[("2026-01-02T03:04:05Z", "2026-01-02T03:04:05Z"), ("<<", "<<")],
        *[
            ("12:30", "12:30"),
            ("2026-01-02", "2026-01-02"),
            ("1.2.3", "1.2.3"),
            ("=", "="),
            ("!unsafe '{{ a }}'", "{{ a }}"),
        ],
    ],
)
def test_scalars_mean_what_they_mean_to_kubectl(text, value):
    found = value_of(f"key: {text}")["key"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("text", "key"),
    [
        *[("on", "true"), ("n", "false"), ("0644", "420"), ("1e3", "1000"), ("1.10", "1.1"), ("-0.0", "-0")],
        *[("100000.0", "100000"), ("1e6", "1e+06"), ("0.00001", "1e-05"), ("3.14159265358979", "3.1415927")],
        *[("1e39", ".inf"), (".NaN", ".nan"), ("12:30", "12:30"), ("2026-01-02", "2026-01-02"), ("'<<'", "<<")],
    ],
)
def test_keys_mean_what_they_mean_to_kubectl(text, key):
    assert value_of(f"{text}: 1") == {key: 1}


def test_the_first_of_merged_mappings_and_the_last_of_anchors_wins():
    assert value_of("{<<: [{p: 1}, {p: 2, q: 2}], <<: {q: 2, r: 3}}") == {"p": 1, "q": 2, "r": 3}
    assert value_of("[&x [&x 1], *x]") == [[1], 1]


def test_anchors_may_be_merged_and_redefined():
    text = "a: &x {p: 1, q: 1}\nb: {q: 2, <<: *x}\nc: &x {r: 3}\nd: *x"
    assert value_of(text) == {"a": {"p": 1, "q": 1}, "b": {"p": 1, "q": 2}, "c": {"r": 3}, "d": {"r": 3}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_windows_files(encoding):
    assert read_yaml("a: é\r\nb: |\r\n  x\r\n".encode(encoding), "f")[0].value == {"a": "é", "b": "x\n"}


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 10}]\n" for n in range(1, 9))
BOMBS = {
    "in one document": (BOMB, "aliases expand to more than 250,000 keys and values in one object"),
    "in many documents": (f"{BOMB.partition('a6:')[0]}---\n" * 5, "aliases expand to more than 1,000,000 values"),
    "of long text": (f"a: &a {'x' * 2**16}\nb: [{'*a,' * 1025}]", "aliases expand to more than 64 MiB"),
    "of nesting": (f"a: &a {'[' * 60}{']' * 60}\nb: {'[' * 60}*a{']' * 60}", "f:2: nested more than 100"),
    "of brackets": ("[" * 10**6, "f:1: .*nest"),  # a newer libyaml has a limit of its own
    "of depth": ("[" * 200, "f:1: nested more than 100"),
}


@pytest.mark.parametrize(("text", "message"), BOMBS.values(), ids=BOMBS)
def test_a_bomb_is_refused_before_it_is_expanded(text, message):
    with pytest.raises(InvalidInput, match=message):
        read_yaml(text.encode(), "f")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a: 1\nb: 2\na: 3", "f:3: the key 'a' is given twice"),
        (b"a:\n\tb: 1", "f:2: not valid YAML: a tab in the indentation"),
        ("a:\u00a01\nb: 2".encode(), "f:1: not valid YAML: a non-breaking space"),
        ("a: 1\nb:\u00a02\nc: 3".encode(), "f:2: not valid YAML: a non-breaking space"),
        (b"```yaml\na: 1\n```", "f:1: not valid YAML: a Markdown fence"),
        (b"a: {{ b }}", "f:1: a key must be text"),
        (b"a: &x [*x]", "f:1: an alias with no anchor"),
        (b"a: 1\nb: caf\xe9\n", "f:2: not UTF-8 text"),
        (b"a: !vault x", "encrypt the whole file"),
        (b"a: 1\nb: \x1b", "f:2: not valid YAML: control characters"),
        (b'// exported\n{\n"a": 1\n}', "f:1: not valid YAML: a comment with //"),
        (b"a: 1\nb: .inf", "f:2: a manifest cannot hold .inf"),
        (b"a: 1\n~: 2", "f:2: a key must be text"),
        (b"a: !!int b", "f:1: the value is not what its tag !!int says"),
        (b"a: !!binary /w==", "f:1: a !!binary value must be UTF-8"),
        (b"on: 1\nyes: 2", "f:2: the key 'true' is given twice"),
        (b"<<: {a: 1}\n<<: {a: 2}", "f:2: the key 'a' is given twice"),
        (b"a: &x 1\n---\nb: *x", "f:3: an alias with no anchor"),
    ],
)
def test_refusals_name_the_line(content, message):
    with pytest.raises(InvalidInput, match=message):
        read_yaml(content, "f")


def test_a_syntax_error_does_not_quote_the_line():
    with pytest.raises(InvalidInput) as caught:
        read_yaml(b"password: hunter2: x", "f")
    assert "hunter2" not in str(caught.value)


texts = st.text() | st.sampled_from(["y", "1e3", "0o7", "12:30", "null", "1_0", "", "a\nb ", ".inf", "0b-1", "<<"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


@given(values)
def test_what_is_written_reads_back(value):
    assert value_of(as_yaml({"key": value})) == {"key": value}


def test_reading_a_value_takes_no_more_memory_for_its_depth():
    def peak(depth):
        text = ("[" * depth + "0," * 3000 + "]" * depth).encode()
        tracemalloc.start()
        try:
            read_yaml(text, "f")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(95) < 2 * peak(1)
