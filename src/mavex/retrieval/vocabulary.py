"""The objects and attributes that regions are scored against."""

# Mostly the categories of COCO (Lin et al., 2014).
OBJECTS = [
    name.replace("_", " ")
    for name in """
    person bicycle car motorcycle airplane bus train truck boat traffic_light fire_hydrant street_sign parking_meter
    bench bird cat dog horse sheep cow elephant bear zebra giraffe backpack umbrella handbag tie suitcase frisbee skis
    snowboard ball kite baseball_bat baseball_glove skateboard surfboard tennis_racket bottle wine_glass cup fork knife
    spoon bowl banana apple sandwich orange broccoli carrot hot_dog pizza donut cake chair couch plant bed table toilet
    television laptop computer_mouse remote_control keyboard phone microwave oven toaster sink refrigerator book clock
    vase scissors teddy_bear hair_dryer toothbrush building tower tree flower
    """.split()
]
PEOPLE = "person people man woman boy girl child kid baby lady guy player adult".split()
POSES = "sitting standing walking running jumping lying".split()
LOOKS = "red orange yellow green blue purple pink brown black white gray striped wooden metal plastic".split()


def attributes_of(name: str) -> list[str]:
    """The common words for a person get a pose: a colour would read as a guess at their race."""
    return POSES if name.rpartition(" ")[2] in PEOPLE else LOOKS
