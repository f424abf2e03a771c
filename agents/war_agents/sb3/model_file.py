"""A model's file: SB3's own zip, which `PPO.load` opens, plus the training setup.

The setup is stored twice. The zip member `war_env.json` is for this package. The model attribute
`war_env` survives SB3's own `load` and `save`, which drop unknown members.
"""

import copy
import io
import json
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from war_agents.sb3.training_setup import TrainingSetup
from war_agents.zips import members_of
from war_env import AgentError
from war_env.support.files import write_atomically

_MEMBER, _ATTRIBUTE = "war_env.json", "war_env"
_SYSTEM_INFO = "system_info.txt"
_MAX_NESTED = 4
_TRAINED_SINCE = "it was trained further after save_model, so its env may have changed"


def write_model(model: Any, setup: TrainingSetup, path: str | os.PathLike[str]) -> None:
    clone, content = copy.copy(model), io.BytesIO()
    # Each call of `learn` sets `start_time`, so a changed value reveals further training.
    setattr(clone, _ATTRIBUTE, {**setup.to_json(), "start_time": model.start_time})
    clone.save(content)
    with zipfile.ZipFile(content, "a") as archive:
        archive.writestr(_MEMBER, json.dumps(setup.to_json(), indent=2))
    write_atomically(_with_suffix(Path(path)), content.getvalue())


def find_model(name: str) -> str | None:
    """The model's file, or the folder that it was unpacked to, that a name stands for."""
    for path in (_with_suffix(name), name, f"{name}.zip", f"{name}.ZIP"):
        if os.path.isfile(path) and (path.lower().endswith(".zip") or zipfile.is_zipfile(path)):
            return path
    return name if os.path.isfile(os.path.join(name, "policy.pth")) else None


def model_bytes(path: Path) -> bytes:
    """A model's zip. An unpacked model is zipped again, reproducibly."""
    if not path.is_dir():
        return path.read_bytes()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in ("data", "policy.pth", _MEMBER):
            if (path / name).exists():
                archive.writestr(zipfile.ZipInfo(name), (path / name).read_bytes())
    return content.getvalue()


def read_model(content: bytes) -> tuple[TrainingSetup, dict[str, Any], bytes]:
    """A zip's setup, SB3's attributes as JSON data, and the policy's weights. No code runs."""
    members = _model_members(content)
    try:
        data = dict(json.loads(members["data"]))
        described = members.get(_MEMBER)
        setup = TrainingSetup.from_json(json.loads(described)) if described else stored_setup(data)
        return setup, data, members["policy.pth"]
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError, RecursionError) as error:
        raise _damaged(error) from None


def python_version_of(content: bytes, path: Path) -> str | None:
    """The Python version that saved a model, such as "3.12"; None if it is not recorded."""
    unpacked = path / _SYSTEM_INFO  # Not in `model_bytes`, whose digest checkpoints hold.
    info = unpacked.read_bytes() if unpacked.exists() else _model_members(content).get(_SYSTEM_INFO)
    found = re.search(rb"Python: (\d+\.\d+)", info or b"")
    return found[1].decode() if found else None


def stored_setup(attributes: Mapping[str, Any]) -> TrainingSetup:
    """The setup in a model's attributes; empty if `save_model` never saved the model."""
    if (stored := attributes.get(_ATTRIBUTE)) is None:
        return TrainingSetup()
    setup = TrainingSetup.from_json(stored)
    return setup.with_warning(_TRAINED_SINCE) if trained_since(attributes) else setup


def trained_since(attributes: Mapping[str, Any]) -> bool:
    """Whether a model has trained since its setup was stored, or has no stored setup."""
    return bool(attributes.get(_ATTRIBUTE, {}).get("start_time") != attributes.get("start_time"))


def _with_suffix(path: str | os.PathLike[str]) -> str:
    """As in SB3, a name without a suffix gets `.zip`."""
    return os.fspath(path) + ("" if Path(path).suffix else ".zip")


def _model_members(content: bytes) -> dict[str, bytes]:
    """The files of the only model in a zip, which may be in a folder or in a nested zip."""
    if b"/data.pkl" in content[:300]:  # The first member of a `torch.save` file.
        raise AgentError(
            "this is a file of torch's, and not a Stable-Baselines3 model. To play its module, "
            "write a .py file that loads it and says `strategy = module`, and name that file"
        )
    for _ in range(_MAX_NESTED):
        files = _unzip(content)
        found = [path for path in files if path.name == "data"]
        found = found or [path for path in files if path.suffix.lower() == ".zip"]
        if len(found) > 1:
            names = ", ".join(map(str, found))
            raise AgentError(f"this zip holds several models ({names}); unpack it")
        if not found:
            break
        if found[0].name == "data":
            return {path.name: files[path] for path in files if path.parent == found[0].parent}
        content = files[found[0]]
    raise AgentError("this zip is not a Stable-Baselines3 model")


def _unzip(content: bytes) -> dict[PurePosixPath, bytes]:
    """Every file except macOS's `._` files. Reading them all verifies each name and checksum."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            files = {path: archive.read(member) for path, member in members_of(archive)}
    except Exception as error:  # Damage can raise anything, from EOFError to NotImplementedError.
        raise _damaged(error) from None
    # The index has no checksum, and one wrong length in it turns later entries into a comment.
    if any(b"PK\x01\x02" in member.comment + member.extra for member in archive.infolist()):
        raise _damaged("its index hides some files")
    return {path: data for path, data in files.items() if data and not path.name.startswith("._")}


def _damaged(cause: object) -> AgentError:
    cause = str(cause)[:100] or type(cause).__name__
    return AgentError(f"the file is damaged, or is not a model ({cause})")
