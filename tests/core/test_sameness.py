import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from mavex.core.sameness import answer_key

SEEDED = settings(deadline=None, derandomize=True, database=None, max_examples=500)
SAME = [
    ["Hot-dogs.", "a hotdog", "hot dog", "The hot dogs", "A hot dog", "HOT DOGS", '"hot dog"'],
    ["McDonald's", "mcdonalds", "McDonald\u2019s"],
    ["1.7 L", "1.7 litres", "1.7l", "1.7 liters", "1.70 Litre", "1.7\u00a0L.", "1.7-litre"],
    ["-18 °C", "\u221218°C", "-18 degrees Celsius", "minus 18 C", "-18\u2103", "\u201318 \u00baC", "-18 deg c"],
    ["2.2 mΩ", "2.2 milliohms", "2.2 mOhm", "2.2m\u2126"],
    ["97 \u00b5A", "97uA", "97 microamps", "97 \u03bca"],
    ["40 kHz", "40 KHz", "40khz", "40 kilohertz"],
    ["100 MHz", "100 mhz", "100 MHZ"],
    ["3-5 V", "3 to 5 V", "3 V to 5 V", "3\u20135V", "3V-5V", "3 - 5 volts"],
    ["±2 g", "+/-2 g", "+/- 2 grams"],
    ["<5 V", "< 5v", "less than 5 volts"],
    ["1/2 inch", "½ in", '1/2"'],
    ["1 1/2 cups", "1½ cups"],
    ["10³", "10^3"],
    ["I²C", "i2c"],
    ["40,000", "40000"],
    [".5 mm", "0.5mm", "0.50 millimetres"],
    ["2", "two", "Two."],
    ["2 A", "2 amps", "two amperes", "2a"],
    ["50%", "50 percent"],
    ["SOT-23", "sot23", "SOT 23"],
    ["ESP32-S3", "esp32 s3"],
    ["0x3C", "0X3c"],
    ["20x30 cm", "20 \u00d7 30cm"],
    ["cookie", "cookies"],
    ["bus", "buses"],
    ["horse", "horses"],
    ["battery", "batteries"],
    ["caf\u00e9", "cafe\u0301"],
    ["salt & pepper", "salt and pepper"],
]
DIFFERENT = [
    ["-18 °C", "18 °C", "+18 °C", "18 °F", "18°", "18"],
    ["<5 V", ">5 V", "≤5 V", "≥5 V", "~5 V", "5 V", "5+ V"],
    ["±2 g", "2 g", "2G", "2 kg", "2 mg"],
    ["1/2 inch", "1-2 inch", "12 inch", "1.2 inch", "1 2 inch", "1:2 inch", "1 -2 inch", "1/2 foot"],
    ["1,5 kg", "15 kg", "1,500 kg"],
    ["0,500", "500", "0500"],
    ["2.2 mΩ", "2.2 MΩ", "2.2 kΩ", "2.2 Ω"],
    ["5 mW", "5 MW", "5 m", "5M", "5 mSv", "5 MSv", "5 ms", "5 mS", "5 pA", "5 Pa", "5 h", "5 H"],
    ["8 MB", "8 Mb", "8 kB", "8 kb", "8 Mbps", "8 MBps", "8 MHz", "8 mHz"],
    ["2", "2 A", "$2", "€2", "2%", "2'", '2"', "#2", "2s"],
    ["V+", "V-", "V", "-V"],
    ["C++", "C#", "C"],
    ["A", "A+", "A++", "A-", "AA", "AAA"],
    ["Vitamin A", "vitamin", "vitamin a deficiency", "vitamin deficiency"],
    ["A OUT", "OUT", "A or B", "or B"],
    ["10³", "103", "10⁻³", "1e-3", "1e+3", "1e3"],
    ["1½", "11/2"],
    ["3.10", "3.1", "3.1.0"],
    ["007", "7"],
    ["A1-23", "A12-3", "A123"],
    ["LM317S", "LM317", "RP2350A", "RP2350"],
    ["Model S", "model"],
    ["HTTPS", "HTTP"],
    ["universe", "university"],
    ["bearing", "bear", "housing", "house"],
    ["glasses", "glass", "news", "new"],
    ["none", "0"],
    ["🐈", "🐕", "?", "-", "."],
]


@pytest.mark.parametrize("spellings", SAME, ids=lambda spellings: spellings[0])
def test_spellings_of_one_answer_share_a_key(spellings):
    assert {text: answer_key(text) for text in spellings} == dict.fromkeys(spellings, answer_key(spellings[0]))


@pytest.mark.parametrize("answers", DIFFERENT, ids=lambda answers: answers[0])
def test_answers_that_a_person_tells_apart_keep_their_own_keys(answers):
    assert list({answer_key(text): text for text in answers}.values()) == answers


DIGITS = st.integers(1, 99_999).map(str).filter(lambda digits: digits[-1] != "0")
NUMBER = DIGITS | st.builds("{}{}{}".format, DIGITS, st.sampled_from([".", "/", "-", ":", "^"]), DIGITS)
SIGN = st.sampled_from(["", "-", "+", "±", "<", ">", "≤", "≥", "~", "<-", ">-"])
UNIT = st.sampled_from(["", "°C", "°F", "%", "in", "ft", "min", "h", "dB", "dBm", "ppm", "rpm"]) | st.builds(
    "{}{}".format, st.sampled_from(["", "n", "µ", "m", "k", "M"]), st.sampled_from("V A W Ω Hz m g L s S Wh Ah".split())
)


@given(st.tuples(SIGN, NUMBER, UNIT), st.tuples(SIGN, NUMBER, UNIT), st.integers(0, 2), st.data())
@SEEDED
def test_answers_that_differ_in_a_sign_a_digit_or_a_unit_never_merge(first, other, changed, data):
    assume(first[changed] != other[changed])
    second = [other[place] if place == changed else part for place, part in enumerate(first)]
    frame = data.draw(st.sampled_from(["{}{} {}", "{}{}{}", "up to {}{} {}.", "{} {} {} at most"]))
    assert answer_key(frame.format(*first)) != answer_key(frame.format(*second))


@given(st.text(min_size=1, max_size=30).filter(str.strip))
@SEEDED
def test_any_text_has_a_key_that_spaces_around_it_do_not_change(text):
    assert answer_key(text) == answer_key(f" {text}\n") != ""
