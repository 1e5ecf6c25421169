"""Getting a model's files from the Hugging Face hub, or from its cache."""

import logging
import os
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from taxotext.errors import InputError, first_line
from taxotext.process import offline


class Unavailable(InputError):
    """The files could not be downloaded. The message is the cause alone."""


def cached(name: str, file: str, revision: str | None = None) -> Path | None:
    """Return the path of a model's file in the cache, with no network call."""
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, file, _cache(), revision)
    return Path(path) if isinstance(path, str) else None


def download(
    name: str,
    patterns: Sequence[str],
    patience: float,
    revision: str | None = None,
    again: bool = False,
    first_of: Sequence[str] = (),
) -> Path:
    """Download the files that match `patterns` to the cache, and return the model's folder.

    The hub has `patience` seconds to answer at all. With a `revision`, patterns are file names.
    Without, the files of the first pattern in `first_of` that matches any are added, last.
    """
    from huggingface_hub import HfApi, constants, hf_hub_url

    if offline() or constants.HF_HUB_OFFLINE:
        raise Unavailable("TAXOTEXT_OFFLINE or HF_HUB_OFFLINE turns downloads off")
    constants.HF_HUB_DISABLE_TELEMETRY = True
    # Behind a mirror it may be set to decades, which overflows in httpcore2 2.19.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86_400)
    hub, files = HfApi(os.environ.get("HF_ENDPOINT"), token=False), list(patterns)
    try:
        if revision is None:
            listed = [
                file.rfilename for file in hub.model_info(name, timeout=patience).siblings or ()
            ]
            files = [file for file in listed if any(fnmatch(file, wanted) for wanted in patterns)]
            choices = ([file for file in listed if fnmatch(file, wanted)] for wanted in first_of)
            files += sorted(next(filter(None, choices), []))
        if not files:
            raise FileNotFoundError("it has none of the files of a sentence-transformers model")
        for file in files:
            # Asked once, where a download would try an absent hub for minutes.
            url = hf_hub_url(name, file, revision=revision, endpoint=hub.endpoint)
            if (size := hub.get_hf_file_metadata(url=url, timeout=patience).size or 0) > 1e6:
                logging.getLogger("taxotext").warning(
                    f"Downloading {name} ({size / 1e6:.0f} MB), once."
                )
            path = hub.hf_hub_download(
                name, file, revision=revision, cache_dir=_cache(), force_download=again
            )
    except Exception as error:  # the client's, those of its HTTP library, and the disk's
        raise Unavailable(_cause(error)) from None
    return Path(path).parents[file.count("/")]


def _cause(error: BaseException) -> str:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return f"the hub has no such public model (HTTP {status})"
    if error.__cause__:
        return _cause(error.__cause__)
    return first_line(error)


def _cache() -> str:
    from huggingface_hub import constants

    # The client reads the variable only once, as it is imported.
    folder = os.environ.get("HF_HUB_CACHE", constants.HF_HUB_CACHE)
    return str(Path(os.path.expandvars(folder)).expanduser())
