"""The pictures that go from the lab to the site: the set-up photo and the lab's logo."""

from pathlib import Path
from typing import Literal

from shm_desktop.campaign import Campaign
from shm_desktop.campaign.files import replace_file
from shm_desktop.errors import UserError

Picture = Literal["photo", "logo"]
PICTURES: tuple[Picture, ...] = ("photo", "logo")
FOLDER = "pictures"
LARGEST_BYTES = 20_000_000
SIGNATURES = {".png": b"\x89PNG\r\n\x1a\n", ".jpg": b"\xff\xd8\xff"}


def picture_path(campaign: Campaign, picture: Picture) -> Path | None:
    paths = (campaign.folder / FOLDER / f"{picture}{suffix}" for suffix in SIGNATURES)
    return next(filter(Path.is_file, paths), None)


def set_picture(campaign: Campaign, picture: Picture, path: Path | str | None) -> None:
    """Copies a PNG or JPEG file into the campaign. None takes the picture away."""
    if path and Path(path).stat().st_size > LARGEST_BYTES:
        raise UserError(
            f"{Path(path).name} is larger than {LARGEST_BYTES / 1e6:g} MB. Save it at a lower size."
        )
    store_picture(campaign, picture, Path(path).read_bytes() if path else None)


def store_picture(campaign: Campaign, picture: Picture, content: bytes | None) -> None:
    suffix = next((s for s, start in SIGNATURES.items() if (content or b"").startswith(start)), "")
    folder = campaign.folder / FOLDER
    campaign.upgrade()
    if content is not None:
        if not suffix:
            raise UserError(f"The {picture} is neither a PNG nor a JPEG picture. Save it as one.")
        folder.mkdir(exist_ok=True)
        replace_file(folder / f"{picture}{suffix}", content)
    for other in SIGNATURES.keys() - {suffix}:
        (folder / f"{picture}{other}").unlink(missing_ok=True)
