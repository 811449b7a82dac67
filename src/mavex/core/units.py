"""The spellings of units. Each has one symbol, and none is converted: 1 kg and 1000 g stay two answers."""

from collections import defaultdict

# A symbol that takes a metric prefix, and its names.
_METRIC = {
    "m": "metre meter",
    "g": "gram gramme",
    "L": "litre liter",
    "s": "second sec",
    "A": "amp ampere",
    "V": "volt",
    "W": "watt",
    "Wh": "watthour",
    "Ah": "amphour amperehour",
    "Ω": "ohm",
    "Hz": "hertz",
    "F": "farad",
    "H": "henry",
    "S": "siemens",
    "T": "tesla",
    "J": "joule",
    "N": "newton",
    "Pa": "pascal",
    "bar": "bar",
    "cal": "calorie",
    "B": "byte",
    "b": "bit",
    "bps": "",
    "Bps": "",
}
_PREFIXES = {
    "": "",
    "p": "pico",
    "n": "nano",
    "μ": "micro",
    "m": "milli",
    "c": "centi",
    "k": "kilo",
    "M": "mega",
    "G": "giga",
    "T": "tera",
}
_OTHERS = {
    "in": 'inch inches "',
    "ft": "foot feet '",
    "yd": "yard yds",
    "mi": "mile",
    "lb": "pound lbs",
    "oz": "ounce",
    "gal": "gallon",
    "min": "minute mins",
    "h": "hour hr hrs",
    "%": "percent",
    "°": "degree deg",
    "°C": "celsius centigrade",
    "°F": "fahrenheit",
    "dB": "decibel",
    "K": "kelvin",
    "G": "gauss",
    "M": "million",
}
# Spellings that break the rules, but that people read one way only.
_CARELESS = {"mhz": "MHz", "mb": "MB", "gb": "GB", "tb": "TB", "mbps": "Mbps", "mpa": "MPa"}
_CARELESS |= {"C": "°C", "c": "°C", "F": "°F", "f": "°F", "kilo": "kg", "kilos": "kg"}

_SYMBOLS = {prefix + symbol for prefix in _PREFIXES for symbol in _METRIC} | _OTHERS.keys()
_NAMES = {
    f"{spelled}{name}{plural}": prefix + symbol
    for prefix, spelled in _PREFIXES.items()
    for symbol, names in _METRIC.items()
    for name in names.split()
    for plural in ("", "s")
} | {name + plural: symbol for symbol, names in _OTHERS.items() for name in names.split() for plural in ("", "s")}


def _fold(symbol: str) -> str:
    """Lower case, but for the first letter of milli and mega."""
    return symbol[0] + symbol[1:].lower() if symbol[0] == "M" else symbol.lower()


_BY_FOLD: dict[str, list[str]] = defaultdict(list)
for _symbol in _SYMBOLS:
    _BY_FOLD[_fold(_symbol)].append(_symbol)


def unit_symbol(word: str) -> str | None:
    """The one symbol for a word that follows a number: "L" for "litres" and for "l". None if it is no unit."""
    if found := _CARELESS.get(word) or _NAMES.get(word.lower()):
        return found
    if len(word) > 1:
        word = {"u": "μ", "U": "μ", "K": "k"}.get(word[0], word[0]) + word[1:]
    if word.lower().endswith(("ohm", "ohms")):
        word = word[: word.lower().rindex("ohm")] + "Ω"
    if word in _SYMBOLS:
        return word
    # The wrong case is forgiven where it leaves one reading: "5 v", but not "5 PA".
    if len(readings := _BY_FOLD.get(_fold(word), [])) == 1:
        return readings[0]
    # A unit that is not listed here still keeps milli and mega apart.
    return _fold(word) if word[0] in "mM" and not word[1:].islower() else None
