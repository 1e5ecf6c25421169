# What a job asks for, from the size of its data. Snakemake asks again once the inputs exist.
# Each rule's factors leave room above what it used at full scale: see docs/clusters.md.


def _megabytes(paths):
    return sum(path.stat().st_size for path in map(Path, paths) if path.is_file()) / 1e6


def vectors_mb(input):
    """The training vectors and the other files, but not the folder of documents."""
    return _megabytes(input)


def documents_mb(input):
    return _megabytes([Path(input.data, "train")])


def corpus_mb(input):
    status = sources.read_json(input[0]) if Path(input[0]).exists() else {}
    return _megabytes(file["path"] for file in status.get("files", {}).values())


def threads_by_size(wildcards, input):
    """A small job is mostly start-up, so one core each lets more of them run side by side."""
    return 8 if max(vectors_mb(input), documents_mb(input)) > 25 else 1


def growing(least, per_megabyte, size=vectors_mb):
    """A job that is tried again gets twice as much."""
    return lambda wildcards, input, attempt: round(
        (least + per_megabyte * size(input)) * 2 ** (attempt - 1)
    )


def encoding_resource(least, least_with_tuning, per_megabyte):
    def amount(wildcards, input, attempt):
        start = least_with_tuning if encoding_settings(wildcards)["fine_tune"] else least
        return growing(start, per_megabyte, documents_mb)(wildcards, input, attempt)

    return amount
