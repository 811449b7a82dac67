"""Times `mavex run` on all of the data in an empty home, then retraining, then the other commands."""

import json
import tempfile
from itertools import islice
from pathlib import Path

from subject import Subject, borrowing_home
from timing import command_seconds, compare, row

from mavex.storage.home import Home

MORE = 0.05
FIRST_NEW_IMAGE = 10**11


def time_pipeline(subject: Subject) -> None:
    with tempfile.TemporaryDirectory(dir=subject.home.root) as folder:
        home = borrowing_home(Path(folder, "home"), subject.home)
        first = command_seconds(home, "run", "--data", subject.data)
        row(f"`mavex run` on {len(subject.questions):,} questions", f"{first / 60:.1f} min")
        time_later_commands(subject, home, Path(folder), first)


def time_later_commands(subject: Subject, home: Home, folder: Path, first: float) -> None:
    more = with_more_questions(subject, folder / "more")
    compare(f"Retraining with {MORE:.0%} more questions", [command_seconds(home, "run", "--data", more)], [first])
    evaluate = ("evaluate", "--data", subject.data, "--split", "calibration")
    for name, arguments in {
        "`mavex run` with nothing new": ("run", "--data", more),
        "`mavex evaluate` on the calibration split": evaluate,
        "`mavex evaluate --limit 10`": (*evaluate, "--limit", 10),
        "`mavex models list`": ("models", "list"),
        "`mavex models promote`": ("models", "promote", "champion"),
    }.items():
        row(name, f"{command_seconds(home, *arguments):.1f} s")
    row("`mavex demo`", f"{command_seconds(borrowing_home(folder / 'demo', home), 'demo'):.0f} s")


def with_more_questions(subject: Subject, folder: Path) -> Path:
    """The data folder again, with more A-OKVQA training questions. Each is about a new photo."""
    questions, photos = Path("aokvqa", "aokvqa_v1p0_train.json"), Path("aokvqa", "images", "train2017")
    for level in (*reversed(photos.parents), photos):
        (folder / level).mkdir()
        for path in (subject.data / level).iterdir():
            if (name := level / path.name) not in (questions, photos, *photos.parents):
                (folder / name).symlink_to(path)
    count = round(MORE * len(subject.questions))
    if len(more := list(islice(subject.paired(backwards=True), count))) < count:
        raise SystemExit(f"{count} more questions are needed; see docs/development.md")
    entries = json.loads((subject.data / questions).read_bytes())
    for image, asked in enumerate(more, FIRST_NEW_IMAGE):
        (folder / photos / f"{image}.jpg").symlink_to(asked.photo)
        entries.append(
            {"question_id": image, "image_id": image, "question": asked.text, "direct_answers": asked.answers}
        )
    (folder / questions).write_text(json.dumps(entries))
    return folder
