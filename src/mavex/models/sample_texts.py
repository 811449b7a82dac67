"""Made-up questions and passages of several styles, which set the ranges of the text networks that run in int8."""

SAMPLES = {
    "How much water does it hold?": (
        "Kettle K2 > Filling: The jug holds 1.7 litres, and at least 0.25 L must cover the element. Never fill it past "
        "the MAX mark! It draws 2,200 W at 230 V (50 Hz), and switches itself off after about 3½ minutes."
    ),
    "Which pin must go high to wake the module?": (
        "Hardware > Pins: Pin: WAKE; Type: input; Level: 3.3V. Pin: INT; Type: open drain; Level: 1.8-5.5V. Pin: A0; "
        "Type: address; Default: 0x4B. Register: CFG_2; Bits: [7:4]; Reset: 0000; Range: -40°C to +85°C ±0.5%."
    ),
    "Where does this animal spend the winter?": (
        "The dusky marsh shrew (Sorex palustroides) is a small mammal in the family Soricidae. It breeds in Finland, "
        "Estonia and north-western Russia, and overwinters under reed litter. Adults are 6 to 8 cm (2.4 in) long."
    ),
    "Who built this bridge, and in what year?": (
        "History: After the flood of 1872, the council of Saint-Aubin hired the Northern Iron Works. Their bridge "
        'opened on 14 May 1879, cost £41,000, and was called "the finest in the province". It is now a footpath.'
    ),
    "Can I wash it in a machine?": (
        "Care: Do not tumble dry, bleach or iron the cover. You may wash it by hand in lukewarm water; however, the "
        "warranty does not cover fading. If a seam opens, write to us and we'll send you a new one free of charge."
    ),
    "What baud rate does the example use?": (
        'Example 2: #include <Wire.h> void setup() { Serial.begin(115200); if (sensor.begin() == false) { print("No '
        'device found."); while (1); } sensor.setRate(RATE_10HZ); // the default is 1 Hz } float x = read() / 1024.0;'
    ),
    "What is printed at the top?": (
        "Printed on it, from top to bottom: MODEL TX-900, S/N 004417, GND, SDA, 12V DC, 1.5A, Made in Portugal, CE, "
        "v1.3, RESET, PWR, LOT 22B, KEEP DRY, 750 ml, BEST BEFORE 09/31, www, OFF, ON, 3, 2, 1."
    ),
    "What is this plant used for?": (
        "Uses: Its leaves, which are bitter when raw, are boiled as a vegetable in West Africa and southern India. "
        "The seeds give an oil for lamps and soap. Bees, moths and hummingbirds visit the yellow flowers at dusk."
    ),
}
SAMPLE_NAMES = (
    "Kettle K2",
    "dusky marsh shrew",
    "12 V relay module (4 channels)",
    "Saint-Aubin bridge",
    "oak",
    "red woollen winter scarf",
    "TX-900",
    "lentil soup",
)
