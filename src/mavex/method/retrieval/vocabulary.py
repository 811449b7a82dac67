"""The objects and attributes that regions are scored against."""


def _names(text: str) -> list[str]:
    return [name.replace("_", " ") for name in text.split()]


def _signs(text: str) -> dict[str, str]:
    """From "skis:skiing" or "cat": each thing to look for, and what the phrase then means."""
    return {name.partition(":")[0]: name.rpartition(":")[2] for name in _names(text)}


# Mostly the categories of COCO (Lin et al., 2014).
OBJECTS = _names(
    """
    person bicycle car motorcycle airplane bus train truck boat traffic_light fire_hydrant street_sign parking_meter
    bench bird cat dog horse sheep cow elephant bear zebra giraffe backpack umbrella handbag tie suitcase frisbee skis
    snowboard ball kite baseball_bat baseball_glove skateboard surfboard tennis_racket bottle wine_glass cup fork knife
    spoon bowl banana apple sandwich orange broccoli carrot hot_dog pizza donut cake chair couch plant bed table toilet
    television laptop computer_mouse remote_control keyboard phone microwave oven toaster sink refrigerator book clock
    vase scissors teddy_bear hair_dryer toothbrush building tower tree flower
    """
)
_FRUIT, _VEGETABLES = "banana apple orange strawberry grape lemon pear", "broccoli carrot tomato potato lettuce"
# OWL-ViT hardly responds to a general noun, so "this animal" is looked for as each of its kinds.
KINDS = {
    noun: _signs(kinds)
    for nouns, kinds in {
        "animal creature mammal pet": "bird cat dog horse sheep goat cow elephant bear zebra giraffe",
        "vehicle transport transportation": "bicycle car motorcycle airplane helicopter bus train truck boat",
        "fruit": _FRUIT,
        "vegetable": _VEGETABLES,
        "food dish meal snack dessert": f"sandwich hot_dog pizza donut cake salad soup pasta {_FRUIT} {_VEGETABLES}",
        "device appliance machine": """television laptop phone camera remote_control keyboard microwave oven toaster
            refrigerator clock parking_meter""",
        "furniture": "chair couch bed table desk bench",
        "toy": "teddy_bear kite frisbee ball doll",
        "sport game": """tennis_racket:tennis baseball_bat:baseball baseball_glove:baseball skis:skiing kite:kite_flying
            snowboard:snowboarding surfboard:surfing skateboard:skateboarding soccer_ball:soccer frisbee""",
        "room": """toilet:bathroom bathtub:bathroom bed:bedroom oven:kitchen refrigerator:kitchen couch:living_room
            desk:office""",
    }.items()
    for noun in nouns.split()
}
# These say no more than a bare "this" does.
VAGUE = {"item", "object", "thing"}
PEOPLE = "person people man woman boy girl child kid baby lady guy player adult".split()
POSES = "sitting standing walking running jumping lying".split()
LOOKS = "red orange yellow green blue purple pink brown black white gray striped wooden metal plastic".split()


def attributes_of(name: str) -> list[str]:
    """The common words for a person get a pose: a colour would read as a guess at their race."""
    return POSES if name.rpartition(" ")[2] in PEOPLE else LOOKS
